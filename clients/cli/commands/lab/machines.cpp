#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "core/report/text/admin_text.hpp"

namespace aneprof {
namespace {

struct MachinesOptions : ClientOptions {
  std::optional<std::string> machine_to_forget;
};

void add_machines_flags(CLI::App& app, MachinesOptions& options) {
  app.add_option("--forget", options.machine_to_forget,
                 "Remove a machine that is permanently gone, and then list the others")
      ->type_name("NAME");
}

ExitStatus run_machines(const MachinesOptions& options) {
  DaemonClient daemon = connect_to_daemon(options);
  if (options.machine_to_forget) daemon.forget_machine(*options.machine_to_forget);
  const Fleet fleet = daemon.list_machines();
  print_document(options, fleet, fleet_text(fleet));
  return ExitStatus::fine;
}

}  // namespace

void add_machines_command(CommandGroup& commands) {
  commands.add("machines", "List the machines that take jobs", run_machines, add_machines_flags);
}

}  // namespace aneprof
