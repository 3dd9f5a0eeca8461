#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/filter_flags.hpp"
#include "clients/cli/flags/job_flags.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "core/gates/batch_verdict.hpp"
#include "core/gates/budget_gates.hpp"
#include "core/gates/job_gates.hpp"
#include "core/report/text/job_list_text.hpp"
#include "core/text/suggestion.hpp"

namespace aneprof {
namespace {

struct JobsOptions : ReportOptions {
  std::vector<std::string> job_ids;
  QueryParameters filters;
  QueryParameters view;
};

void add_jobs_flags(CLI::App& app, JobsOptions& options) {
  CLI::Option* ids = app.add_option("id", options.job_ids, "Report on these jobs instead of listing");
  app.add_flag_callback("--ops", [&] { options.view["ops"] = "true"; }, "List each job's ops")->needs(ids);
  app.add_flag_callback(
         "--samples", [&] { options.view["samples"] = "true"; },
         "With --json, include each prediction's time")
      ->needs(ids);
  add_filter(app, options.filters, "state", "Only queued, running, succeeded, failed or canceled jobs");
  add_filter(app, options.filters, "kind",
             fmt::format("Only {} jobs", alternatives_text(names_of(every<JobKind>()))));
  add_filter(app, options.filters, "commit", "Only this commit");
  add_filter(app, options.filters, "submitter", "Only jobs from this submitter or token name");
  add_shared_filters(app, options.filters);
  add_filter(app, options.filters, "page_size", "The maximum number of jobs to list");
  add_filter(app, options.filters, "page_token",
             "Continue an earlier list, from the page token that it printed");
  add_report_options(app, options);
}

// Returns the status that the command which submitted the job would have had, if it had waited.
ExitStatus status_of_a_later_report(const Job& job) {
  if (has_failed(job)) return ExitStatus::job_failed;
  const bool is_judged = job.kind == JobKind::compare || job.kind == JobKind::check ||
                         job.kind == JobKind::fix || has_budgets(job.request);
  return is_judged && !has_ended(job.state) ? ExitStatus::gate_unchecked : status_of_gates(gates_of(job));
}

ExitStatus run_jobs(const JobsOptions& options) {
  if (!options.job_ids.empty() && !options.filters.empty()) {
    throw Error(ErrorCode::invalid_request, "Give either job ids or filters, and not both.");
  }
  DaemonClient daemon = connect_to_daemon(options);
  if (!options.job_ids.empty()) {
    ExitStatus of_the_jobs = ExitStatus::fine;
    const auto fetch = [&](const std::string& id) {
      Job job = daemon.get_job(id, options.view);
      of_the_jobs = worse_of(of_the_jobs, status_of_a_later_report(job));
      return job;
    };
    const ExitStatus of_the_report = print_each_job(options.job_ids, fetch, [&](const JobList& list) {
      put_out_reports(options, batch_of(list.jobs), daemon);
    });
    return worse_of(of_the_report, of_the_jobs);
  }
  const JobList list = daemon.list_jobs(options.filters);
  if (options.format == "text" && options.report_files.empty()) {
    print_document(options, list, job_list_text(list.jobs));
  } else {
    put_out_reports(options, batch_of(list.jobs), daemon);
  }
  if (!options.json && !list.next_page_token.empty()) {
    print_notice("For older jobs, add --page-token " + list.next_page_token);
  }
  return ExitStatus::fine;
}

}  // namespace

void add_jobs_command(CommandGroup& commands) {
  commands.add("jobs", "List jobs, newest first, or report on the given jobs", run_jobs, add_jobs_flags);
}

}  // namespace aneprof
