#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "clients/cli/local/environment.hpp"
#include "clients/cli/service/service_manager.hpp"
#include "core/system/platform.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;
using boost::algorithm::replace_all;
using boost::algorithm::replace_all_copy;

constexpr const char* unit = "aneprofd.service";

fs::path base_directory(const char* variable, const char* under_home) {
  return environment_value(variable).value_or(home_directory() / under_home);
}

std::string without_specifiers(const std::string& text) {
  return replace_all_copy(text, "%", "%%");
}

std::string quoted_word(std::string word) {
  replace_all(word, "\\", "\\\\");
  replace_all(word, "\"", "\\\"");
  return fmt::format("\"{}\"", without_specifiers(word));
}

// systemd expands variables in the arguments, but not in the program's path.
std::string command_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    line += line.empty() ? quoted_word(word) : ' ' + quoted_word(replace_all_copy(word, "$", "$$"));
  }
  return line;
}

void systemctl(std::vector<std::string> words) {
  words.insert(words.begin(), {"systemctl", "--user"});
  require_command(words,
                  "Where this account has no systemd of its own, as in a container, run aneprofd directly.");
}

class SystemdUserUnit : public ServiceManager {
 public:
  ServiceLayout layout() const override {
    return {.kind = "systemd",
            .definition = base_directory("XDG_CONFIG_HOME", ".config") / "systemd/user" / unit,
            .data = default_data_directory(),
            .logs = base_directory("XDG_STATE_HOME", ".local/state") / "aneprof"};
  }

  std::string definition() const override {
    const ServiceLayout files = layout();
    return fill_template("aneprofd.service.in", {{"command", command_line(files.daemon_command())},
                                                 {"kind", files.kind},
                                                 {"stderr_log", without_specifiers(files.stderr_log())}});
  }

  void enable() override {
    systemctl({"daemon-reload"});
    systemctl({"enable", unit});
  }

  void disable() override { systemctl({"disable", unit}); }
  void start() override { systemctl({"start", unit}); }
  void stop() override { systemctl({"stop", unit}); }
};

}  // namespace

std::unique_ptr<ServiceManager> systemd_user_unit() {
  return std::make_unique<SystemdUserUnit>();
}

}  // namespace aneprof
