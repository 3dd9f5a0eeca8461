#include "clients/cli/report_output.hpp"

#include "clients/cli/status_line.hpp"
#include "core/documents/json_text.hpp"
#include "core/report/report_formats.hpp"
#include "core/system/files.hpp"

namespace aneprof {

void put_out_reports(const Invocation& invocation, const Batch& batch) {
  if (invocation.json) {
    print_result((batch.id.empty() ? to_json_text(JobList{.jobs = batch.jobs}) : to_json_text(batch)) + '\n');
  } else {
    print_result(report_format(invocation.format).render(batch));
  }
  for (const auto& [format, file] : invocation.report_files) {
    write_file(file, report_format(format).render(batch));
  }
}

}  // namespace aneprof
