#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/job_flags.hpp"
#include "clients/cli/service/local_daemon.hpp"

namespace aneprof {
namespace {

struct BatchOptions : ReportOptions {
  std::vector<std::string> ids;
};

void add_batch_flags(CLI::App& app, BatchOptions& options) {
  app.add_option("id", options.ids, "The id of the batch that `suite` submitted")->required()->expected(1);
  add_report_options(app, options);
}

ExitStatus run_batch(const BatchOptions& options) {
  DaemonClient daemon = connect_to_daemon(options);
  const Batch batch = daemon.get_batch(options.ids.at(0));
  put_out_reports(options, batch, daemon);
  return status_of_gates(batch.gates);
}

}  // namespace

void add_batch_command(CommandGroup& commands) {
  commands.add("batch", "Report on a suite's run, and exit as its gates say", run_batch, add_batch_flags);
}

}  // namespace aneprof
