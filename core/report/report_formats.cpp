#include "core/report/report_formats.hpp"

#include <algorithm>
#include <array>

#include "core/report/export/csv.hpp"
#include "core/report/export/junit_xml.hpp"
#include "core/report/export/peer_json.hpp"
#include "core/report/markdown/batch_markdown.hpp"
#include "core/report/text/batch_text.hpp"
#include "core/text/suggestion.hpp"

namespace aneprof {
namespace {

constexpr auto report_formats = std::to_array<ReportFormat>({
    {"text", "text/plain; charset=utf-8", batch_text},
    {"markdown", "text/markdown; charset=utf-8", batch_markdown},
    {"csv", "text/csv; charset=utf-8", batch_csv},
    {"junit", "application/xml", junit_xml},
    {"bmf", "application/json", bencher_json},
    {"github-action-benchmark", "application/json", action_benchmark_json},
    {"google-benchmark", "application/json", google_benchmark_json},
});

}  // namespace

std::vector<std::string> report_format_names() {
  std::vector<std::string> names(report_formats.size());
  std::ranges::transform(report_formats, names.begin(), &ReportFormat::name);
  return names;
}

const ReportFormat& report_format(std::string_view name) {
  for (const ReportFormat& format : report_formats) {
    if (format.name == name) return format;
  }
  throw Error(ErrorCode::invalid_request, "There is no report format {:?}. {}", name,
              suggest(name, report_format_names()));
}

}  // namespace aneprof
