#include "core/report/export/junit_xml.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/gates/job_gates.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/text/batch_text.hpp"
#include "core/report/text/gate_text.hpp"
#include "core/report/text/text_report.hpp"
#include "core/report/text/variants_text.hpp"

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

// Returns the name of the element that says why a case did not pass, or an empty string if it passed.
std::string junit_mark(const BatchEntry& entry, const Job* job) {
  if (job != nullptr && !has_ended(job->state)) return "skipped";
  const GateStatus worst = worst_status(entry.gates);
  if (worst == GateStatus::failed) return "failure";
  if (worst == GateStatus::unchecked || (job != nullptr && has_failed(*job))) return "error";
  return job == nullptr ? "skipped" : "";
}

// Viewers list the cases in their order, so the worst come first.
std::vector<const EntryWithJob*> worst_cases_first(const std::vector<EntryWithJob>& entries) {
  std::vector<const EntryWithJob*> ordered(entries.size());
  std::ranges::transform(entries, ordered.begin(), [](const EntryWithJob& one) { return &one; });
  std::ranges::stable_sort(ordered, {},
                           [](const EntryWithJob* one) { return worst_status(one->entry.gates); });
  return ordered;
}

std::string system_out(const std::string& report) {
  std::string lines;
  for (const auto line : std::views::split(report, '\n')) {
    lines += xml_text(std::string(line.begin(), line.end())) + '\n';
  }
  return fmt::format("      <system-out>{}</system-out>\n", lines);
}

std::string junit_output(const Job& job) {
  const std::string worsening = worsening_text(job);
  return system_out(gates_text(gates_of(job)) + (worsening.empty() ? "" : printable(worsening) + "\n\n") +
                    text_report({job}) + (job.result ? job.result->reproduce.value_or("") : ""));
}

double seconds_taken(const Job* job) {
  if (job == nullptr || !job->started_at || !job->finished_at) return 0;
  return static_cast<double>(job->finished_at->microseconds() - job->started_at->microseconds()) / 1e6;
}

}  // namespace

std::string junit_xml(const Batch& batch) {
  std::string cases;
  std::map<std::string, int> counts;
  const std::vector<EntryWithJob> entries = entries_with_jobs(batch);
  for (const EntryWithJob* one : worst_cases_first(entries)) {
    const auto& [entry, job] = *one;
    cases += fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n",
                         xml_text(project_of(job != nullptr ? job->request.context : batch.context)),
                         xml_text(title_of(entry)), seconds_taken(job));
    if (const std::string mark = junit_mark(entry, job); !mark.empty()) {
      ++counts[mark];
      cases += fmt::format("      <{} message=\"{}\"/>\n", mark, xml_text(entry_text(entry, job)));
    }
    cases += (job != nullptr ? junit_output(*job) : "") + "    </testcase>\n";
  }
  if (batch.variants) cases += system_out(variants_text(*batch.variants));
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"aneprof\" tests=\"{}\" "
      "failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}  </testsuite>\n</testsuites>\n",
      batch.entries.size(), counts["failure"], counts["error"], counts["skipped"], cases);
}

}  // namespace aneprof
