#include "clients/cli/client/report_output.hpp"

#include "clients/cli/terminal/status_line.hpp"
#include "core/json/json_text.hpp"
#include "core/report/report_formats.hpp"
#include "core/system/files.hpp"

namespace aneprof {

namespace {

std::string linked_report(const std::string& format, const Batch& batch, const DaemonClient& daemon) {
  std::string report = report_format(format).render(batch);
  if (format == "text") report += link_text(DashboardLinks(daemon).batch(batch));
  if (format == "markdown") report += link_markdown(DashboardLinks(daemon).batch(batch));
  return report;
}

}  // namespace

void put_out_reports(const Invocation& invocation, const Batch& batch, const DaemonClient& daemon) {
  if (invocation.json) {
    print_result((batch.id.empty() ? to_json_text(JobList{.jobs = batch.jobs}) : to_json_text(batch)) + '\n');
  } else {
    print_result(linked_report(invocation.format, batch, daemon));
  }
  for (const auto& [format, file] : invocation.report_files) {
    write_file(file, linked_report(format, batch, daemon));
  }
}

}  // namespace aneprof
