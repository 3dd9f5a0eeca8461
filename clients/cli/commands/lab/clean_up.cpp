#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "core/report/text/admin_text.hpp"

namespace aneprof {
namespace {

ExitStatus run_clean_up(const ClientOptions& options) {
  const CleanUpReport report = connect_to_daemon(options).clean_up();
  print_document(options, report, clean_up_text(report));
  return ExitStatus::fine;
}

}  // namespace

void add_clean_up_command(CommandGroup& commands) {
  commands.add("clean-up", "Delete the data that is past the retention limits now", run_clean_up);
}

}  // namespace aneprof
