#include "core/report/markdown/batch_markdown.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "core/documents/history/series_points.hpp"
#include "core/gates/job_gates.hpp"
#include "core/report/markdown/markdown.hpp"
#include "core/report/parts/quantities.hpp"
#include "core/report/text/accuracy_text.hpp"
#include "core/report/text/batch_text.hpp"
#include "core/report/text/check_text.hpp"
#include "core/report/text/chip_table.hpp"
#include "core/report/text/comparison_text.hpp"
#include "core/report/text/diff_text.hpp"
#include "core/report/text/gate_text.hpp"
#include "core/report/text/variants_text.hpp"

namespace aneprof {
namespace {

// GitHub limits a comment to 65,536 characters. This leaves room for the posting tool to add a marker.
constexpr std::size_t largest_comment_bytes = 60'000;

MarkdownSection comparison_section(std::string title) {
  return {std::move(title),
          {"Benchmark", "Compute units", "Metric", "Base", "Candidate", "Change", "95% interval", "Verdict"}};
}

MarkdownSection chip_section(const ChipTable& table) {
  std::vector<std::string> columns = {"Benchmark", "Compute units", "Metric"};
  std::ranges::transform(table.chips, std::back_inserter(columns), markdown_code);
  MarkdownSection section("Side by side", columns);
  for (const ChipTable::Row& row : table.rows) {
    std::vector<std::string> cells = {markdown_code(row.benchmark), name_of(row.compute_units),
                                      name_of(row.metric)};
    cells.insert(cells.end(), row.values.begin(), row.values.end());
    section.add(cells);
  }
  return section;
}

MarkdownSection variants_section(const Omittable<VariantTable>& table) {
  MarkdownSection section("Variants", table ? variant_columns(*table) : std::vector<std::string>());
  for (const Variant& row : table ? table->rows : std::vector<Variant>()) {
    std::vector<std::string> cells = variant_cells(row);
    cells.front() = markdown_code(cells.front());
    section.add(cells);
  }
  return section;
}

std::string headline_of(const Batch& batch) {
  if (batch.state != BatchState::finished) return "not finished yet";
  const std::vector<Gate> told = gates_to_tell(batch.gates);
  if (!told.empty() && (told.front().status != GateStatus::failed || !enum_named<Metric>(told.front().name)))
    return boost::algorithm::to_lower_copy(gate_title(told.front()));
  if (told.empty() &&
      std::ranges::any_of(batch.jobs, [](const Job& job) { return !worsening_text(job).empty(); }))
    return "worse than the commit before";
  if (!batch.verdict) return batch.merge_base ? "nothing to compare" : "results";
  return *batch.verdict == Verdict::unchanged ? "no regression" : name_of(*batch.verdict);
}

// Names the worst gate when the headline is "regressed", because that headline does not name it.
std::string worst_gate_text(const Batch& batch) {
  return headline_of(batch) == name_of(Verdict::regressed) && !batch.gates.empty()
             ? gate_title(batch.gates.front()) + ". "
             : "";
}

std::vector<std::string> measured_columns() {
  std::vector<std::string> columns = {"Benchmark", "Compute units"};
  for (const Metric metric : every<Metric>()) {
    columns.emplace_back(definition_of(metric).title);
  }
  return columns;
}

class Comment {
 public:
  explicit Comment(const Batch& batch) : batch_(batch) {
    for (const auto& [entry, job] : entries_with_jobs(batch)) {
      add_entry(entry, job);
    }
    for (const std::string& note :
         batch.variants ? variant_notes(*batch.variants) : std::vector<std::string>()) {
      variant_notes_.add({markdown_code(note)});
    }
    if (batch.state != BatchState::finished) return;
    for (const GateStatus status : {GateStatus::failed, GateStatus::unchecked, GateStatus::passed}) {
      add_gates_with(status);
    }
  }

  std::string text(std::size_t most_rows) const {
    std::string text =
        fmt::format("## aneprof: {}\n\n{}{}.{}\n\n{}", headline_of(batch_), worst_gate_text(batch_),
                    tally_text(batch_), commits_text(), notices_text());
    for (const MarkdownSection* section :
         {&gates_, &findings_, &worse_, &changes_, &variants_, &variant_notes_, &regressions_, &slower_ops_,
          &improvements_, &outputs_, &accuracy_, &placement_, &unclear_, &engines_, &problems_, &removed_,
          &chips_, &measured_}) {
      text += section->text(most_rows);
    }
    std::string rest;
    for (const MarkdownSection* section : {&others_, &op_counts_, &notes_, &commands_}) {
      rest += section->text(most_rows);
    }
    return rest.empty()
               ? text
               : fmt::format("{}<details>\n<summary>Everything else</summary>\n\n{}</details>\n", text, rest);
  }

 private:
  std::string commits_text() const {
    std::string text;
    if (batch_.context.commit)
      text += fmt::format(" Commit {}.", markdown_code(commit_text(*batch_.context.commit)));
    if (batch_.merge_base)
      text += fmt::format(" Merge base {}.", markdown_code(commit_text(*batch_.merge_base)));
    if (older_bases_ > 0)
      text += fmt::format(" The base of {} is from an earlier commit, the nearest that was measured.",
                          count_text(older_bases_, "benchmark", "benchmarks"));
    return text;
  }

  std::string notices_text() const {
    std::string text;
    if (has_double_)
      text += "> **Test double.** A stand-in for Core ML made up these figures. None is a measurement.\n\n";
    if (!other_engines_.empty()) {
      text += fmt::format("> Timings from {} are not Core ML's.\n\n",
                          fmt::join(std::views::transform(other_engines_, markdown_code), " and "));
    }
    return text;
  }

  void add_gates_with(GateStatus status) {
    for (const BatchEntry& entry : batch_.entries) {
      for (const Gate& gate : gates_to_tell(entry.gates)) {
        if (gate.status == status)
          gates_.add({markdown_code(title_of(entry)), gate.name,
                      gate.accepted_by ? "accepted" : name_of(status), markdown_code(gate.detail)});
      }
    }
  }

  void add_entry(const BatchEntry& entry, const Job* job) {
    const std::string name = markdown_code(title_of(entry));
    older_bases_ += older_base_text(entry).empty() ? 0 : 1;
    if (job != nullptr ? has_failed(*job) : entry.action == EntryAction::refused) {
      problems_.add({name + ':', markdown_code(entry_text(entry, job))});
    } else if (entry.action == EntryAction::removed) {
      removed_.add({name});
    } else if (job == nullptr || entry.action == EntryAction::no_base || !older_base_text(entry).empty()) {
      notes_.add({name + ':', markdown_code(entry_text(entry, job))});
    }
    if (job == nullptr || !job->result) return;
    for (const Warning& warning : job->warnings.value_or(std::vector<Warning>())) {
      notes_.add({name + ':', markdown_code(warning.message)});
    }
    const JobResult& result = *job->result;
    for (const CheckFinding& finding : result.check.value_or(ModelCheck()).findings) {
      findings_.add({name, name_of(finding.severity), markdown_code(finding_sentence(finding)),
                     markdown_code(finding.fix)});
    }
    if (const std::string words = worsening_text(*job); !words.empty())
      worse_.add({name + ':', markdown_code(words)});
    for (std::size_t place = 0; const Measurement* one : all_measurements(result)) {
      const Measurement& measurement = *one;
      const std::string setting = setting_cell(measurement.compute_units, shapes_at(result, place++));
      if (measurement.status != MeasurementStatus::ok) continue;
      if (measurement.accuracy) add_accuracy(name, setting, *measurement.accuracy);
      has_double_ = has_double_ || measurement.test_double;
      if (measurement.engine != coreml_engine_name) other_engines_.insert(measurement.engine);
      if (job->kind != JobKind::compare) add_measurement(name, setting, measurement, result);
    }
    if (result.comparison) add_comparison(name, result);
    if (result.reproduce) commands_.add({name + ':', markdown_code(*result.reproduce)});
  }

  static std::string setting_cell(ComputeUnits units, const Omittable<std::map<std::string, Shape>>& shapes) {
    return shapes ? markdown_code(setting_text(units, shapes)) : name_of(units);
  }

  void add_accuracy(const std::string& name, const std::string& setting, const Accuracy& accuracy) {
    for (const OutputAccuracy& output : accuracy.outputs) {
      accuracy_.add({name, setting, markdown_code(output.name), snr_text(output),
                     output.cosine ? fmt::format("{:.4f}", *output.cosine) : "-",
                     output.max_abs_error ? fmt::format("{:.3g}", *output.max_abs_error) : "-",
                     percent_text(output.top1_percent), percent_text(output.top5_percent),
                     name_of(accuracy.source)});
    }
  }

  void add_measurement(const std::string& name, const std::string& setting, const Measurement& measurement,
                       const JobResult& result) {
    const std::map<Metric, double> metrics = metrics_of(measurement, result);
    std::vector<std::string> cells = {name, setting};
    for (const Metric metric : every<Metric>()) {
      cells.push_back(metrics.contains(metric) ? value_text(metric, metrics.at(metric)) : "-");
    }
    measured_.add(cells);
    for (const Warning& warning : measurement.warnings) {
      notes_.add({name + ':', markdown_code(warning.message)});
    }
  }

  MarkdownSection& section_for(const Comparison& comparison) {
    if (comparison.verdict == Verdict::regressed) return regressions_;
    if (comparison.verdict == Verdict::improved) return improvements_;
    return comparison.verdict == Verdict::inconclusive && comparison.gated ? unclear_ : others_;
  }

  void add_comparison(const std::string& name, const JobResult& result) {
    for (const Comparison& one : result.comparisons.value()) {
      std::vector<std::string> verdict = {name_of(one.verdict)};
      if (!remark_on(one).empty()) verdict.push_back(remark_on(one));
      if (!one.gated && one.verdict == Verdict::regressed) verdict.emplace_back("not a gate");
      section_for(one).add(
          {name, is_of_the_whole_model(one.metric) ? "" : setting_cell(one.compute_units, one.shapes),
           name_of(one.metric), value_text(one.metric, one.base), value_text(one.metric, one.candidate),
           one.ratio ? rise_text(*one.ratio) : "-", interval_text(one),
           fmt::to_string(fmt::join(verdict, ", "))});
    }
    const ComparisonSummary& summary = result.comparison.value();
    if (summary.diff && !summary.same_model) changes_.add({name + ':', markdown_code(summary.diff->summary)});
    for (const std::string& remark : output_remarks(summary)) {
      outputs_.add({name + ':', markdown_code(remark)});
    }
    for (const SlowerOp& op : summary.slower_ops.value_or(std::vector<SlowerOp>())) {
      slower_ops_.add({name, name_of(op.compute_units), markdown_code(op.name), markdown_code(op.type),
                       slowdown_text(op), fmt::format("{:+.0f}%", op.added_percent)});
    }
    for (const std::string& remark : engine_remarks(summary)) {
      engines_.add({name + ':', markdown_code(remark)});
    }
    for (const MovedOp& op : summary.moved_ops) {
      placement_.add({name, name_of(op.compute_units), markdown_code(op.name), markdown_code(op.type),
                      name_of(op.from), name_of(op.to)});
    }
    for (const auto& [type, change] : summary.op_count_changes) {
      op_counts_.add({name, markdown_code(type), fmt::format("{:+}", change)});
    }
    for (const std::string& warning : summary.warnings) {
      notes_.add({name + ':', markdown_code(warning)});
    }
  }

  const Batch& batch_;
  std::int64_t older_bases_ = 0;
  bool has_double_ = false;
  std::set<std::string> other_engines_;
  MarkdownSection gates_{"Gates", {"Benchmark", "Gate", "Status", "Why"}};
  MarkdownSection findings_{"Findings", {"Benchmark", "Severity", "Finding", "Fix"}};
  MarkdownSection worse_{"Worse than the commit before", {}};
  MarkdownSection changes_{"What changed", {}};
  MarkdownSection variants_ = variants_section(batch_.variants);
  MarkdownSection variant_notes_{"About the variants", {}};
  MarkdownSection slower_ops_{"Slower ops",
                              {"Benchmark", "Compute units", "Op", "Type", "Time", "Of the whole"}};
  MarkdownSection outputs_{"Outputs", {}};
  MarkdownSection accuracy_{
      "Accuracy",
      {"Benchmark", "Compute units", "Output", "SNR", "Cosine", "Largest error", "Top-1", "Top-5", "Source"}};
  MarkdownSection removed_{"Removed from the suite", {}};
  MarkdownSection regressions_ = comparison_section("Regressions");
  MarkdownSection improvements_ = comparison_section("Improvements");
  MarkdownSection placement_{"Placement changes", {"Benchmark", "Compute units", "Op", "Type", "From", "To"}};
  MarkdownSection unclear_ = comparison_section("Inconclusive");
  MarkdownSection engines_{"Engines", {}};
  MarkdownSection problems_{"Not measured", {}};
  MarkdownSection chips_ = chip_section(chip_table(batch_));
  MarkdownSection measured_{batch_.merge_base ? "Without a base" : "Measured", measured_columns()};
  MarkdownSection others_ = comparison_section("Other comparisons");
  MarkdownSection op_counts_{"Op counts", {"Benchmark", "Type", "Change"}};
  MarkdownSection notes_{"Notes", {}};
  MarkdownSection commands_{"To reproduce", {}};
};

}  // namespace

std::string batch_markdown(const Batch& batch) {
  const Comment comment(batch);
  constexpr std::size_t usual_rows = 64;
  for (std::size_t rows = usual_rows;; rows /= 2) {
    std::string text = comment.text(rows);
    if (text.size() <= largest_comment_bytes || rows == 0) return text;
  }
}

}  // namespace aneprof
