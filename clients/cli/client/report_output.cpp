#include "clients/cli/client/report_output.hpp"

#include "clients/cli/client/dashboard_links.hpp"
#include "clients/cli/terminal/option_names.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/json/json_text.hpp"
#include "core/report/report_formats.hpp"
#include "core/system/files.hpp"

namespace aneprof {

namespace {

std::string linked_report(const std::string& format, const Batch& batch, const DaemonClient& daemon) {
  std::string report = report_format(format).render(batch);
  if (format == "text")
    report = with_one_name_per_option(report) + link_text(DashboardLinks(daemon).batch(batch));
  if (format == "markdown") report += link_markdown(DashboardLinks(daemon).batch(batch));
  return report;
}

}  // namespace

void put_out_reports(const ReportOptions& options, const Batch& batch, const DaemonClient& daemon) {
  if (options.json) {
    print_result((batch.id.empty() ? to_json_text(JobList{.jobs = batch.jobs}) : to_json_text(batch)) + '\n');
  } else {
    print_result(linked_report(options.format, batch, daemon));
  }
  for (const auto& [format, file] : options.report_files) {
    write_file(file, linked_report(format, batch, daemon));
  }
}

ExitStatus print_each_job(const std::vector<std::string>& ids,
                          const std::function<Job(const std::string&)>& fetch,
                          const std::function<void(const JobList&)>& show) {
  ExitStatus status = ExitStatus::fine;
  JobList list;
  for (const std::string& id : ids) {
    try {
      list.jobs.push_back(fetch(id));
    } catch (const Error& error) {
      status = std::max(status, report_fault(error));
    }
  }
  if (!list.jobs.empty()) show(list);
  return status;
}

}  // namespace aneprof
