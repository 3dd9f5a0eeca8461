#include "clients/cli/service/service_manager.hpp"

#include <fmt/args.h>
#include <fmt/ranges.h>

#include <chrono>
#include <thread>

#include "clients/cli/local/embedded_files.hpp"
#include "clients/cli/local/environment.hpp"
#include "clients/cli/local/external_command.hpp"
#include "core/system/platform.hpp"
#include "core/system/stopwatch.hpp"
#include "core/tools/python_tools.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

// Homebrew installs into PREFIX/Cellar/NAME/VERSION, which an upgrade removes. It keeps PREFIX/opt/NAME
// linked to the current one.
std::filesystem::path lasting_program_directory() {
  std::filesystem::path real = program_directory();
  const std::filesystem::path rack = real.parent_path().parent_path();
  if (rack.parent_path().filename() != "Cellar") return real;
  const std::filesystem::path linked =
      rack.parent_path().parent_path() / "opt" / rack.filename() / real.filename();
  std::error_code absent;
  return std::filesystem::equivalent(linked, real, absent) ? linked : real;
}

}  // namespace

std::vector<std::string> ServiceLayout::daemon_command() const {
  std::vector<std::string> command = {lasting_program_directory() / "aneprofd",
                                      "--data-dir",
                                      data,
                                      "--config",
                                      config(),
                                      "--log-file",
                                      log()};
  // A service does not inherit the shell's variables.
  if (environment_value("ANEPROF_TOOLS_DIR"))
    command.insert(command.end(), {"--tools-dir", tools_directory()});
  return command;
}

std::filesystem::path home_directory() {
  if (const std::optional<std::string> home = environment_value("HOME")) return *home;
  throw Error(ErrorCode::invalid_path, "HOME is not set, so there is no place for the service's files.");
}

std::string fill_template(const std::string& name, const std::map<std::string, std::string>& values) {
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const auto& [key, value] : values) {
    arguments.push_back(fmt::arg(key.c_str(), value));
  }
  return fmt::vformat(service_templates().at(name), arguments);
}

void require_command(const std::vector<std::string>& words, std::string_view advice) {
  const CommandResult result = run_command(words);
  if (result.succeeded) return;
  throw Error(ErrorCode::internal, "`{}` failed: {:?}.{}{}", fmt::join(words, " "), result.output,
              advice.empty() ? "" : " ", advice);
}

bool wait_until(const std::function<bool()>& condition) {
  // This exceeds launchd's 10 s between two starts, and the 20 s that the templates allow for a stop.
  constexpr double timeout_s = 30;
  for (const Stopwatch waiting; !condition(); std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
    if (waiting.seconds() > timeout_s) return false;
  }
  return true;
}

}  // namespace aneprof
