#include "core/report/junit_xml.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/report/batch_text.hpp"
#include "core/report/table.hpp"
#include "core/report/text_report.hpp"

namespace aneprof {
namespace {

// XML has no way to write most control characters, so printable() spells them out.
std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    const bool is_markup = std::string_view("&<>\"").find(letter) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return escaped;
}

// The element that says why a case did not pass, if it did not.
std::string junit_mark(const BatchEntry& entry, const Job* job) {
  if (job == nullptr) return entry.action == EntryAction::refused ? "error" : "skipped";
  if (!has_ended(job->state)) return "skipped";
  if (fails_its_gate(*job)) return "failure";
  return has_failed(*job) ? "error" : "";
}

std::string junit_output(const Job& job) {
  std::string report = text_report({job});
  if (job.result && job.result->reproduce) report += *job.result->reproduce;
  std::string lines;
  for (const auto line : std::views::split(report, '\n')) {
    lines += xml_text(std::string(line.begin(), line.end())) + '\n';
  }
  return fmt::format("      <system-out>{}</system-out>\n", lines);
}

double seconds_taken(const Job* job) {
  if (job == nullptr || !job->started_at || !job->finished_at) return 0;
  return static_cast<double>(job->finished_at->microseconds() - job->started_at->microseconds()) / 1e6;
}

}  // namespace

std::string junit_xml(const Batch& batch) {
  std::string cases;
  std::map<std::string, int> counts;
  for (const auto& [entry, job] : entries_with_jobs(batch)) {
    cases += fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n",
                         xml_text(project_of(job != nullptr ? job->request.context : batch.context)),
                         xml_text(title_of(entry)), seconds_taken(job));
    if (const std::string mark = junit_mark(entry, job); !mark.empty()) {
      ++counts[mark];
      cases += fmt::format("      <{} message=\"{}\"/>\n", mark, xml_text(entry_text(entry, job)));
    }
    cases += (job != nullptr ? junit_output(*job) : "") + "    </testcase>\n";
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"aneprof\" tests=\"{}\" "
      "failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}  </testsuite>\n</testsuites>\n",
      batch.entries.size(), counts["failure"], counts["error"], counts["skipped"], cases);
}

}  // namespace aneprof
