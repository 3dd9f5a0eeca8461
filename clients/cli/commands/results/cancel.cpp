#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "core/report/text/job_list_text.hpp"

namespace aneprof {
namespace {

struct CancelOptions : ClientOptions {
  std::vector<std::string> job_ids;
};

void add_cancel_flags(CLI::App& app, CancelOptions& options) {
  app.add_option("id", options.job_ids, "The jobs to cancel")->required();
}

ExitStatus run_cancel(const CancelOptions& options) {
  DaemonClient daemon = connect_to_daemon(options);
  return print_each_job(
      options.job_ids, [&](const std::string& id) { return daemon.cancel_job(id); },
      [&](const JobList& list) { print_document(options, list, job_list_text(list.jobs)); });
}

}  // namespace

void add_cancel_command(CommandGroup& commands) {
  commands.add("cancel", "Cancel queued or running jobs", run_cancel, add_cancel_flags);
}

}  // namespace aneprof
