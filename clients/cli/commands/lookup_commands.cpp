#include <fmt/ranges.h>

#include <algorithm>

#include "clients/cli/client/local_daemon.hpp"
#include "clients/cli/client/model_upload.hpp"
#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/json/json_text.hpp"
#include "core/report/export/csv.hpp"
#include "core/report/text/history_text.hpp"
#include "core/report/text/job_list_text.hpp"
#include "core/report/text/model_text.hpp"

namespace aneprof {
namespace {

// An id that the daemon refuses is reported, and does not stop the others.
ExitStatus print_each_job(const Invocation& invocation, const std::function<Job(const std::string&)>& fetch,
                          const std::function<void(const JobList&)>& show) {
  ExitStatus status = ExitStatus::fine;
  JobList list;
  for (const std::string& id : invocation.job_ids) {
    try {
      list.jobs.push_back(fetch(id));
    } catch (const Error& error) {
      status = std::max(status, report_fault(error));
    }
  }
  if (!list.jobs.empty()) show(list);
  return status;
}

}  // namespace

ExitStatus run_inspect(const Invocation& invocation) {
  const LocalModels found = scan_for_models(invocation.paths);
  DaemonClient daemon = connect_to_daemon(invocation);
  const Uploads uploads = upload_models(daemon, found);
  std::vector<std::string> sections;
  std::ranges::transform(uploads.models, std::back_inserter(sections), model_text);
  if (!sections.empty())
    print_document(invocation, ModelList{.models = uploads.models},
                   fmt::to_string(fmt::join(sections, "\n")));
  return uploads.status;
}

ExitStatus run_jobs(const Invocation& invocation) {
  if (!invocation.job_ids.empty() && !invocation.filters.empty()) {
    throw Error(ErrorCode::invalid_request, "Give either job ids or filters, and not both.");
  }
  DaemonClient daemon = connect_to_daemon(invocation);
  if (!invocation.job_ids.empty()) {
    return print_each_job(
        invocation, [&](const std::string& id) { return daemon.get_job(id, invocation.view); },
        [&](const JobList& list) { put_out_reports(invocation, batch_of(list.jobs), daemon); });
  }
  const JobList list = daemon.list_jobs(invocation.filters);
  if (invocation.format == "text" && invocation.report_files.empty()) {
    print_document(invocation, list, job_list_text(list.jobs));
  } else {
    put_out_reports(invocation, batch_of(list.jobs), daemon);
  }
  if (!invocation.json && !list.next_page_token.empty()) {
    print_notice("For older jobs, add --page-token " + list.next_page_token);
  }
  return ExitStatus::fine;
}

ExitStatus run_batch(const Invocation& invocation) {
  DaemonClient daemon = connect_to_daemon(invocation);
  put_out_reports(invocation, daemon.get_batch(invocation.job_ids.at(0)), daemon);
  return ExitStatus::fine;
}

ExitStatus run_cancel(const Invocation& invocation) {
  DaemonClient daemon = connect_to_daemon(invocation);
  return print_each_job(
      invocation, [&](const std::string& id) { return daemon.cancel_job(id); },
      [&](const JobList& list) { print_document(invocation, list, job_list_text(list.jobs)); });
}

ExitStatus run_history(const Invocation& invocation) {
  DaemonClient daemon = connect_to_daemon(invocation);
  QueryParameters filters = invocation.filters;
  History history;
  for (bool has_more = true; has_more;) {
    History page = daemon.get_history(filters);
    std::ranges::move(page.series, std::back_inserter(history.series));
    filters["page_token"] = page.next_page_token;
    has_more = !page.next_page_token.empty();
  }
  const Metric metric = enum_named<Metric>(filters["metric"]).value_or(Metric::predict_ms);
  const std::string link =
      history.series.empty() ? "" : link_text(DashboardLinks(daemon).history(invocation.filters));
  const std::size_t most_rows = invocation.filters.contains("max_points") ? SIZE_MAX : usual_history_rows;
  print_document(invocation, history,
                 invocation.format == "csv" ? history_csv(history.series, metric)
                                            : history_text(history.series, most_rows) + link);
  return ExitStatus::fine;
}

ExitStatus run_changes(const Invocation& invocation) {
  const ChangeList list = connect_to_daemon(invocation).list_changes(invocation.filters);
  if (list.unmatched) throw Error(ErrorCode::not_found, "{}", *list.unmatched);
  print_document(invocation, list, changes_text(list.changes));
  return ExitStatus::fine;
}

ExitStatus run_mark(const Invocation& invocation) {
  const Change change =
      connect_to_daemon(invocation).mark_change(invocation.change_id, invocation.mark.value());
  print_document(invocation, change, changes_text({change}));
  return ExitStatus::fine;
}

}  // namespace aneprof
