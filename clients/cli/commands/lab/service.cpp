#include "clients/cli/service/service.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/client_flags.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/json/json_text.hpp"
#include "core/report/parts/table.hpp"
#include "core/system/platform.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

struct ServiceOptions : ClientOptions {
  std::shared_ptr<const bool> is_system_service;
  int log_lines = 50;
  bool follow_log = false;
};

void add_log_flags(CLI::App& app, ServiceOptions& options) {
  app.add_option("-n,--lines", options.log_lines, "How many lines of the log to show")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  app.add_flag("-f,--follow", options.follow_log, "Keep printing as the log grows")->excludes("--json");
}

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

ServiceStatus print_status(const ServiceOptions& options, const Service& service) {
  ServiceStatus status = service.status();
  print_result(options.json ? to_json_text(status) + '\n' : status_text(status));
  return status;
}

ExitStatus change_service(const ServiceOptions& options, const std::function<void(Service&)>& change) {
  Service service = Service::find(*options.is_system_service);
  change(service);
  print_status(options, service);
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
[[noreturn]] void become_tail(const ServiceOptions& options, const ServiceLayout& layout) {
  ::execlp("tail", "tail", "-q", "-F", "-n", std::to_string(options.log_lines).c_str(), layout.log().c_str(),
           layout.stderr_log().c_str(), nullptr);
  throw_errno("Cannot start tail");
}

ExitStatus run_service_install(const ServiceOptions& options) {
  return change_service(options, [](Service& service) {
    if (service.layout().kind != "systemd") warn_of_a_guarded_folder();
    service.install();
    if (service.layout().kind == "launch_daemon") {
      print_notice(
          "It is not known whether a LaunchDaemon gets the Neural Engine and the GPU with nobody logged in. "
          "Log out, and run `aneprof doctor` over ssh. If it fails, use a LaunchAgent with automatic login.");
    }
  });
}

ExitStatus run_service_uninstall(const ServiceOptions& options) {
  return change_service(options, &Service::uninstall);
}

ExitStatus run_service_start(const ServiceOptions& options) {
  return change_service(options, &Service::start);
}

ExitStatus run_service_stop(const ServiceOptions& options) {
  return change_service(options, &Service::stop);
}

ExitStatus run_service_status(const ServiceOptions& options) {
  return print_status(options, Service::find(*options.is_system_service)).running ? ExitStatus::fine
                                                                                  : ExitStatus::no_daemon;
}

ExitStatus run_service_logs(const ServiceOptions& options) {
  const ServiceLayout layout = Service::find(*options.is_system_service).layout();
  if (!fs::exists(layout.logs))
    throw Error(ErrorCode::not_found, "The service has never run. Run `aneprof service install`.");
  if (options.follow_log) become_tail(options, layout);
  std::vector<std::string> lines;
  for (const fs::path& file : {layout.log(), layout.stderr_log()}) {
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) {
      lines.push_back(line);
    }
  }
  lines.erase(lines.begin(), lines.end() - std::min<std::ptrdiff_t>(std::ssize(lines), options.log_lines));
  std::string text;
  for (const std::string& line : lines) {
    text += printable(line) + '\n';
  }
  print_result(options.json ? to_json_text(ServiceLog{.lines = lines}) + '\n' : text);
  return ExitStatus::fine;
}

}  // namespace

void add_service_command(CommandGroup& commands) {
  // --system may come before or after a subcommand's name, so all the subcommands share one variable.
  const auto is_system_service = std::make_shared<bool>(false);
  CommandGroup group =
      commands.add_group("service", "Keep the daemon running, under launchd or systemd",
                         [is_system_service](CLI::App& app, ClientOptions& client) {
                           app.add_flag_callback(
                               "--system", [is_system_service] { *is_system_service = true; },
                               "Use a LaunchDaemon, which starts at boot with nobody logged in. Needs sudo");
                           add_json_flag(app, client);
                         });
  const auto share = [is_system_service](CLI::App& /*app*/, ServiceOptions& options) {
    options.is_system_service = is_system_service;
  };
  group.add("install", "Start the daemon now, at each login, and after a crash", run_service_install, share);
  group.add("uninstall", "Stop the daemon and remove the service. The data is kept", run_service_uninstall,
            share);
  group.add("start", "Start the daemon, and wait until it answers", run_service_start, share);
  group.add("stop", "Stop the daemon until the next start or login. Its jobs stay in the queue",
            run_service_stop, share);
  group.add("status", "Show whether the daemon is running, and where its files are", run_service_status,
            share);
  group.add("logs", "Show the end of the daemon's log", run_service_logs,
            [share](CLI::App& app, ServiceOptions& options) {
              share(app, options);
              add_log_flags(app, options);
            });
}

}  // namespace aneprof
