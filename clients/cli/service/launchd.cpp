#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include "clients/cli/local/environment.hpp"
#include "clients/cli/local/external_command.hpp"
#include "clients/cli/service/service_manager.hpp"
#include "core/system/files.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

constexpr const char* label = "dev.aneprof.daemon";

std::string xml_text(std::string text) {
  boost::algorithm::replace_all(text, "&", "&amp;");
  boost::algorithm::replace_all(text, "<", "&lt;");
  boost::algorithm::replace_all(text, ">", "&gt;");
  return text;
}

ServiceLayout layout_in(const fs::path& library, const char* kind, const char* definitions) {
  return {.kind = kind,
          .definition = library / definitions / fmt::format("{}.plist", label),
          .data = library / "Application Support/aneprof",
          .logs = library / "Logs/aneprof"};
}

bool exists_in_launchd(const std::string& target) {
  return run_command({"launchctl", "print", target}).succeeded;
}

class Launchd : public ServiceManager {
 public:
  // The service may have been disabled by hand, and bootstrap would then fail without saying why.
  void enable() override { require_command({"launchctl", "enable", target()}, advice()); }
  void disable() override {}

  void start() override {
    if (exists_in_launchd(target())) {
      require_command({"launchctl", "kickstart", target()}, advice());
    } else {
      require_command({"launchctl", "bootstrap", domain(), layout().definition}, advice());
    }
  }

  void stop() override {
    if (!exists_in_launchd(target())) return;
    // bootout may return before the service stops, and may report "Operation now in progress" as a failure.
    const CommandResult result = run_command({"launchctl", "bootout", target()});
    const bool is_under_way = result.succeeded || result.output.find("in progress") != std::string::npos;
    if (is_under_way && wait_until([this] { return !exists_in_launchd(target()); })) return;
    throw Error(ErrorCode::internal, "`launchctl bootout {}` did not stop the service: {:?}. {}", target(),
                result.output, advice());
  }

 protected:
  std::string plist(const char* scope_key, const std::string& scope) const {
    const ServiceLayout files = layout();
    std::string arguments;
    for (const std::string& word : files.daemon_command()) {
      arguments += fmt::format("\n    <string>{}</string>", xml_text(word));
    }
    return fill_template("aneprofd.plist.in", {{"label", label},
                                               {"arguments", arguments},
                                               {"kind", files.kind},
                                               {"stderr_log", xml_text(files.stderr_log())},
                                               {"scope_key", scope_key},
                                               {"scope", xml_text(scope)}});
  }

 private:
  virtual std::string domain() const = 0;
  // Returns the advice to show when launchctl fails.
  virtual std::string_view advice() const = 0;

  std::string target() const { return fmt::format("{}/{}", domain(), label); }
};

// An account has a gui domain only while it is logged in at the screen. An agent that is installed without
// that domain, as over ssh, goes to the account's background domain.
class LaunchAgent : public Launchd {
 public:
  ServiceLayout layout() const override {
    return layout_in(home_directory() / "Library", "launch_agent", "LaunchAgents");
  }

  std::string definition() const override {
    return plist("LimitLoadToSessionType",
                 exists_in_launchd(fmt::format("gui/{}", ::getuid())) ? "Aqua" : "Background");
  }

 private:
  std::string domain() const override {
    const bool is_background =
        read_file(layout().definition).find("<string>Background</string>") != std::string::npos;
    return fmt::format("{}/{}", is_background ? "user" : "gui", ::getuid());
  }

  std::string_view advice() const override {
    return "Check that aneprofd is allowed in System Settings, under Login Items. If you are no longer "
           "logged in at the Mac's screen, log in, or run `aneprof service install` again.";
  }
};

class LaunchDaemon : public Launchd {
 public:
  ServiceLayout layout() const override {
    return layout_in(environment_value("ANEPROF_SYSTEM_LIBRARY").value_or("/Library"), "launch_daemon",
                     "LaunchDaemons");
  }

  // As root, the daemon would read any file for whoever can reach its port.
  std::optional<std::string> account() const override {
    std::optional<std::string> user = environment_value("SUDO_USER");
    if (user.value_or("root") != "root") return user;
    throw Error(ErrorCode::invalid_request,
                "Run this with sudo, from the ordinary account that the daemon is to run as.");
  }

  std::string definition() const override { return plist("UserName", account().value()); }

 private:
  std::string domain() const override { return "system"; }
  std::string_view advice() const override { return "A LaunchDaemon is started and stopped with sudo."; }
};

}  // namespace

std::unique_ptr<ServiceManager> launch_agent() {
  return std::make_unique<LaunchAgent>();
}

std::unique_ptr<ServiceManager> launch_daemon() {
  return std::make_unique<LaunchDaemon>();
}

}  // namespace aneprof
