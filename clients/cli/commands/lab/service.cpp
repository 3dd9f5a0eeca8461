#include "clients/cli/service/service.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "clients/cli/commands/commands.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/json/json_text.hpp"
#include "core/report/parts/table.hpp"
#include "core/system/descriptor.hpp"
#include "core/system/platform.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

std::string state_text(const ServiceStatus& status) {
  if (status.running) return "running at " + status.url.value();
  const std::string state = status.installed ? "stopped" : "not installed";
  return status.url ? fmt::format("{}. Another aneprofd has its data open, at {}", state, *status.url)
                    : state;
}

std::string status_text(const ServiceStatus& status) {
  Table table({Align::left, Align::left});
  if (status.installed) {
    table.add({"Definition", status.definition_file});
    table.add({"Settings", status.config_file});
    table.add({"Log", status.log_file});
  }
  if (fs::exists(status.data_directory)) table.add({"Data", status.data_directory});
  return fmt::format("The service is {}.\n{}", printable(state_text(status)), table.text("  "));
}

ServiceStatus print_status(const Invocation& invocation, const Service& service) {
  ServiceStatus status = service.status();
  print_result(invocation.json ? to_json_text(status) + '\n' : status_text(status));
  return status;
}

ExitStatus change_service(const Invocation& invocation, const std::function<void(Service&)>& change) {
  Service service = Service::find(invocation.system_service);
  change(service);
  print_status(invocation, service);
  return ExitStatus::fine;
}

void warn_of_a_guarded_folder() {
  const std::string programs = program_directory();
  for (const fs::path& guarded : {home_directory() / "Desktop", home_directory() / "Documents",
                                  home_directory() / "Downloads", fs::path("/Volumes")}) {
    if (!programs.starts_with(guarded.string() + '/')) continue;
    print_notice(
        fmt::format("macOS may keep a service out of {:?}, where these programs are. If it does not start, "
                    "copy all three elsewhere and install from there.",
                    guarded.string()));
  }
}

// `tail -F` follows the log through its rotations.
[[noreturn]] void become_tail(const Invocation& invocation, const ServiceLayout& layout) {
  ::execlp("tail", "tail", "-q", "-F", "-n", std::to_string(invocation.log_lines).c_str(),
           layout.log().c_str(), layout.stderr_log().c_str(), nullptr);
  throw_errno("Cannot start tail");
}

}  // namespace

ExitStatus run_service_install(const Invocation& invocation) {
  return change_service(invocation, [](Service& service) {
    if (service.layout().kind != "systemd") warn_of_a_guarded_folder();
    service.install();
    if (service.layout().kind == "launch_daemon") {
      print_notice(
          "It is not known whether a LaunchDaemon gets the Neural Engine and the GPU with nobody logged in. "
          "Log out, and run `aneprof doctor` over ssh. If it fails, use a LaunchAgent with automatic login.");
    }
  });
}

ExitStatus run_service_uninstall(const Invocation& invocation) {
  return change_service(invocation, &Service::uninstall);
}

ExitStatus run_service_start(const Invocation& invocation) {
  return change_service(invocation, &Service::start);
}

ExitStatus run_service_stop(const Invocation& invocation) {
  return change_service(invocation, &Service::stop);
}

ExitStatus run_service_status(const Invocation& invocation) {
  return print_status(invocation, Service::find(invocation.system_service)).running ? ExitStatus::fine
                                                                                    : ExitStatus::no_daemon;
}

ExitStatus run_service_logs(const Invocation& invocation) {
  const ServiceLayout layout = Service::find(invocation.system_service).layout();
  if (!fs::exists(layout.logs))
    throw Error(ErrorCode::not_found, "The service has never run. Run `aneprof service install`.");
  if (invocation.follow_log) become_tail(invocation, layout);
  std::vector<std::string> lines;
  for (const fs::path& file : {layout.log(), layout.stderr_log()}) {
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) {
      lines.push_back(line);
    }
  }
  lines.erase(lines.begin(), lines.end() - std::min<std::ptrdiff_t>(std::ssize(lines), invocation.log_lines));
  std::string text;
  for (const std::string& line : lines) {
    text += printable(line) + '\n';
  }
  print_result(invocation.json ? to_json_text(ServiceLog{.lines = lines}) + '\n' : text);
  return ExitStatus::fine;
}

}  // namespace aneprof
