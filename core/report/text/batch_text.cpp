#include "core/report/text/batch_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "core/gates/job_gates.hpp"
#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/text/chip_table.hpp"
#include "core/report/text/gate_text.hpp"
#include "core/report/text/text_report.hpp"
#include "core/report/text/variants_text.hpp"

namespace aneprof {
namespace {

bool gates_a_metric(const Job& job) {
  return job.result && job.result->comparisons &&
         std::ranges::any_of(*job.result->comparisons, &Comparison::gated);
}

std::string outcome_word(const BatchEntry& entry, const Job* job) {
  if (entry.action == EntryAction::refused || entry.action == EntryAction::removed ||
      entry.action == EntryAction::missing)
    return name_of(entry.action);
  const std::optional<Verdict> verdict = job != nullptr && job->result && job->result->comparison
                                             ? std::optional(job->result->comparison->verdict)
                                             : std::nullopt;
  const bool has_other_failure = std::ranges::any_of(entry.gates, [](const Gate& gate) {
    return gate.status == GateStatus::failed && !enum_named<Metric>(gate.name);
  });
  if (verdict == Verdict::regressed && !has_other_failure) return name_of(*verdict);
  if (job != nullptr && job->state != JobState::succeeded) return name_of(job->state);
  if ((job != nullptr && has_failed(*job)) || worst_status(entry.gates) == GateStatus::failed)
    return name_of(JobState::failed);
  if (entry.action == EntryAction::no_base) return "without a base";
  if (worst_status(entry.gates) == GateStatus::unchecked) return name_of(GateStatus::unchecked);
  if (entry.action == EntryAction::unchanged) return "skipped";
  if (!verdict) return "measured";
  return gates_a_metric(*job) || gates_of(*job).empty() ? name_of(*verdict) : name_of(GateStatus::passed);
}

// The verdict says how the gated metrics moved, so it would only mislead where no comparison gates one.
std::string verdict_text(const Batch& batch) {
  const bool judges_no_metric = std::ranges::count(batch.jobs, JobKind::compare, &Job::kind) > 0 &&
                                std::ranges::none_of(batch.jobs, gates_a_metric);
  return batch.verdict && !judges_no_metric ? fmt::format("Verdict: {}. ", name_of(*batch.verdict)) : "";
}

// A check and a fix state their outcome in their first line.
std::string passed_gates_text(const Batch& batch) {
  const auto is_measured = [](const Job& job) {
    return job.state == JobState::succeeded && !has_failed(job) &&
           (job.kind == JobKind::profile || job.kind == JobKind::compare);
  };
  if (batch.gates.empty() || !gates_to_tell(batch.gates).empty() ||
      !std::ranges::all_of(batch.jobs, is_measured))
    return "";
  return fmt::format("Every gate passed: {}.\n",
                     fmt::join(batch.gates | std::views::transform(&Gate::name), ", "));
}

std::string outcome_of_the_gates(const Batch& batch) {
  if (batch.state != BatchState::finished || batch.gates.empty()) return "";
  const std::vector<Gate> told = gates_to_tell(batch.gates);
  if (!told.empty()) return fmt::format(" {}.", gate_title(told.front()));
  const bool only_records =
      std::ranges::count(batch.gates, record_gate, &Gate::name) == std::ssize(batch.gates);
  const std::int64_t worse =
      std::ranges::count_if(batch.jobs, [](const Job& job) { return !worsening_text(job).empty(); });
  if (worse > 0)
    return fmt::format(" {} worse than at the commit before, which fails no gate.",
                       count_text(worse, "benchmark is", "benchmarks are"));
  return only_records ? " This run recorded, and compared nothing." : " Every gate passed.";
}

bool is_slower_without_a_gate(const Job& job) {
  return job.result && job.result->comparisons &&
         std::ranges::any_of(*job.result->comparisons, is_ungated_slowdown);
}

std::string worsenings_text(const Batch& batch) {
  std::string text;
  for (const auto& [entry, job] : entries_with_jobs(batch)) {
    if (const std::string words = job != nullptr ? worsening_text(*job) : ""; !words.empty())
      text += printable(fmt::format("{}: {}", title_of(entry), words)) + '\n';
  }
  return text.empty() ? text : text + '\n';
}

// One table takes the place of the jobs' own reports, so their caveats are repeated here.
std::string variants_report(const Batch& batch) {
  std::string text = variants_text(batch.variants.value());
  std::vector<std::string> notes;
  const auto note = [&](const std::string& sentence) {
    if (std::ranges::count(notes, sentence) == 0) notes.push_back(sentence);
  };
  for (const Job& job : batch.jobs) {
    if (!job.result || !job.result->comparison) continue;
    const ComparisonSummary& summary = *job.result->comparison;
    if (summary.test_double)
      note("TEST DOUBLE: a stand-in for Core ML made up these figures. None is a measurement.");
    if (const std::string& engine = job.result->measurements.at(0).engine; engine != coreml_engine_name)
      note(fmt::format("These are not Core ML's timings: {} ran the models.", engine));
    if (summary.diff) note(fmt::format("{}: {}", job.model.name, summary.diff->summary));
    for (const Warning& warning : job.warnings.value_or(std::vector<Warning>())) {
      note("Warning: " + warning.message);
    }
    for (const std::string& warning : summary.warnings) {
      note(fmt::format("Warning for {}: {}", job.model.name, warning));
    }
  }
  std::ranges::stable_partition(notes, [](const std::string& sentence) {
    return sentence.starts_with("TEST DOUBLE") || sentence.starts_with("These are not");
  });
  for (const std::string& sentence : notes) {
    text += fmt::format("  {}\n", printable(sentence));
  }
  return text;
}

std::string first_error_of(const Job& job) {
  if (job.error) return job.error->detail;
  for (const Measurement& measurement : job.result.value().measurements) {
    if (measurement.status == MeasurementStatus::failed && measurement.error)
      return measurement.error->detail;
  }
  return "";
}

// A batch's gate quotes the detail of one benchmark's gate, after that benchmark's title.
bool is_explained(const BatchEntry& entry, const Gate& gate, const std::vector<Gate>& batch_gates) {
  const std::string quoted = fmt::format("{}: {}", title_of(entry), gate.detail);
  return std::ranges::any_of(batch_gates, [&](const Gate& merged) {
    return merged.name == gate.name && merged.detail.starts_with(quoted);
  });
}

}  // namespace

std::string worsening_text(const Job& job) {
  if (!job.result || !job.result->previous || job.result->previous->worse.empty()) return "";
  const PreviousRecord& previous = *job.result->previous;
  std::vector<std::string> changes;
  changes.reserve(previous.worse.size());
  for (const Worsening& one : previous.worse) {
    changes.push_back(fmt::format(
        "{}{} went from {} to {}", name_of(one.metric),
        is_of_the_whole_model(one.metric) ? "" : " with " + setting_text(one.compute_units, one.shapes),
        value_text(one.metric, one.before), value_text(one.metric, one.after)));
  }
  return fmt::format("It is worse than at {}, the commit before: {}.{}", commit_text(previous.commit),
                     fmt::join(changes, ", and "), previous.diff ? ' ' + *previous.diff : "");
}

std::string older_base_text(const BatchEntry& entry) {
  const int steps = entry.commits_before_merge_base.value_or(0);
  if (steps == 0) return "";
  return fmt::format("It was not recorded at the merge base, so its base is from {} earlier, at {}.",
                     count_text(steps, "commit", "commits"), commit_text(entry.base_commit.value()));
}

std::string entry_text(const BatchEntry& entry, const Job* job, const std::vector<Gate>& explained) {
  if (entry.action == EntryAction::refused) return "refused: " + entry.detail.value_or("");
  std::string text = outcome_word(entry, job);
  if (job != nullptr && has_failed(*job)) return fmt::format("{}: {}", text, first_error_of(*job));
  if (entry.action == EntryAction::unchanged && text == "skipped")
    text += job == nullptr ? ", since its model is the same as its base"
                           : " the comparison, since its model is the same as its base";
  std::vector<std::string> sentences;
  const std::vector<Gate> told = gates_to_tell(entry.gates);
  int at_the_top = 0;
  for (const Gate& gate : told) {
    if (!is_explained(entry, gate, explained)) continue;
    sentences.push_back(gate_title(gate) + '.');
    ++at_the_top;
  }
  if (at_the_top > 0)
    sentences.push_back(fmt::format("The {} at the top.", at_the_top == 1 ? "reason is" : "reasons are"));
  for (const Gate& gate : told) {
    if (!is_explained(entry, gate, explained)) sentences.push_back(gate_sentence(gate));
  }
  if (entry.detail &&
      std::ranges::none_of(told, [&](const Gate& gate) { return gate.detail.starts_with(*entry.detail); }))
    sentences.push_back(*entry.detail);
  if (job != nullptr && is_slower_without_a_gate(*job))
    sentences.emplace_back("Its predict time regressed, but is not among its gates.");
  if (std::string older = older_base_text(entry); !older.empty()) sentences.push_back(std::move(older));
  return sentences.empty() ? text : fmt::format("{}. {}", text, fmt::join(sentences, " "));
}

std::string tally_text(const Batch& batch) {
  constexpr auto order = std::to_array<std::string_view>(
      {"regressed", "failed", "refused", "canceled", "missing", "unchecked", "inconclusive", "improved",
       "unchanged", "passed", "measured", "without a base", "skipped", "removed", "running", "queued"});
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
  const std::string text = worsenings_text(batch) +
                           (batch.variants ? variants_report(batch) : text_report(batch.jobs)) +
                           chip_table_text(chip_table(batch));
  if (batch.id.empty()) return gates_text(batch.gates) + text + passed_gates_text(batch);

  const std::vector<Gate> opening =
      batch.state == BatchState::finished ? gates_to_tell(batch.gates) : std::vector<Gate>();
  Table table({Align::left, Align::left});
  for (const auto& [entry, job] : entries_with_jobs(batch)) {
    table.add({title_of(entry), entry_text(entry, job, opening)});
  }
  return fmt::format(
      "{}{}{}Batch {}{}\n{}{}{}.{}\n", gates_text(opening), text, text.empty() ? "" : "\n",
      printable(batch.id),
      batch.merge_base ? ", against the merge base " + printable(commit_text(*batch.merge_base)) : "",
      table.text("  "), verdict_text(batch), tally_text(batch), outcome_of_the_gates(batch));
}

}  // namespace aneprof
