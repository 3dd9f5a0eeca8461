#include "core/report/batch_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/report/chip_table.hpp"
#include "core/report/quantities.hpp"
#include "core/report/table.hpp"
#include "core/report/text_report.hpp"

namespace aneprof {
namespace {

std::string outcome_word(const BatchEntry& entry, const Job* job) {
  if (job == nullptr) return entry.action == EntryAction::refused ? "refused" : "skipped";
  if (fails_its_gate(*job) && job->kind == JobKind::compare) return name_of(Verdict::regressed);
  if (job->state != JobState::succeeded) return name_of(job->state);
  if (has_failed(*job)) return name_of(JobState::failed);
  if (job->result && job->result->comparison) return name_of(job->result->comparison->verdict);
  return entry.action == EntryAction::no_base ? "without a base" : "measured";
}

std::string first_error_of(const Job& job) {
  if (job.error) return job.error->detail;
  for (const Measurement& measurement : job.result.value().measurements) {
    if (measurement.status == MeasurementStatus::failed && measurement.error)
      return measurement.error->detail;
  }
  return "";
}

}  // namespace

std::string older_base_text(const BatchEntry& entry) {
  const int steps = entry.commits_before_merge_base.value_or(0);
  if (steps == 0) return "";
  return fmt::format("It was not measured at the merge base, so its base is from {} earlier, at {}.",
                     count_text(steps, "commit", "commits"), commit_text(entry.base_commit.value()));
}

std::string entry_text(const BatchEntry& entry, const Job* job) {
  if (entry.action == EntryAction::refused) return "refused: " + entry.detail.value_or("");
  std::string text = outcome_word(entry, job);
  if (job != nullptr && has_failed(*job)) return fmt::format("{}: {}", text, first_error_of(*job));
  if (entry.action == EntryAction::unchanged) text += ", since its files are the base's";
  if (entry.action == EntryAction::no_base) {
    return text + (entry.detail ? ". Its base cannot run with these settings: " + *entry.detail
                                : ", since it is new or was never measured there");
  }
  const std::string older = older_base_text(entry);
  return older.empty() ? text : fmt::format("{}. {}", text, older);
}

std::string tally_text(const Batch& batch) {
  constexpr auto order = std::to_array<std::string_view>({"regressed", "failed", "refused", "canceled",
                                                          "inconclusive", "improved", "unchanged", "measured",
                                                          "without a base", "skipped", "running", "queued"});
  std::map<std::string, std::int64_t, std::less<>> counts;
  for (const auto& [entry, job] : entries_with_jobs(batch)) {
    ++counts[outcome_word(entry, job)];
  }
  std::vector<std::string> parts;
  for (const std::string_view word : order) {
    if (const auto count = counts.find(word); count != counts.end())
      parts.push_back(fmt::format("{} {}", grouped_text(count->second), word));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string batch_text(const Batch& batch) {
  std::string text = text_report(batch.jobs) + chip_table_text(chip_table(batch));
  if (batch.id.empty()) return text;
  Table table({Align::left, Align::left});
  for (const auto& [entry, job] : entries_with_jobs(batch)) {
    table.add({title_of(entry), entry_text(entry, job)});
  }
  return fmt::format(
      "{}{}Batch {}{}\n{}{}{}.\n", text, text.empty() ? "" : "\n", printable(batch.id),
      batch.merge_base ? ", against the merge base " + printable(commit_text(*batch.merge_base)) : "",
      table.text("  "), batch.verdict ? fmt::format("Verdict: {}. ", name_of(*batch.verdict)) : "",
      tally_text(batch));
}

}  // namespace aneprof
