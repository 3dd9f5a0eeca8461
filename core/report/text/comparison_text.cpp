#include "core/report/text/comparison_text.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <vector>

#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/text/diff_text.hpp"
#include "core/report/text/gate_text.hpp"

namespace aneprof {
namespace {

using enum Align;

std::string metrics_table(const std::vector<Comparison>& comparisons) {
  Table table({left, left, right, right, right, left, left, left});
  table.add({"Compute units", "Metric", "Base", "Candidate", "Change", "95% interval", "Verdict", ""});
  for (const Comparison& one : comparisons) {
    table.add({is_of_the_whole_model(one.metric) ? "" : setting_text(one.compute_units, one.shapes),
               name_of(one.metric) + (one.gated ? " *" : ""), value_text(one.metric, one.base),
               value_text(one.metric, one.candidate), one.ratio ? rise_text(*one.ratio) : "-",
               interval_text(one), name_of(one.verdict), remark_on(one)});
  }
  return table.text("  ");
}

std::string method_text(ComparisonMethod method) {
  switch (method) {
    case ComparisonMethod::interleaved: return "Pairs of fresh processes took turns.";
    case ComparisonMethod::sequential:
      return "Each pair's processes ran one after the other, which is noisier.";
    case ComparisonMethod::unpaired: break;
  }
  return "These are stored jobs, so whatever the machine did between them counts too.";
}

std::string graph_changes_text(const ComparisonSummary& summary) {
  std::vector<std::string> counts;
  counts.reserve(summary.op_count_changes.size());
  for (const auto& [type, change] : summary.op_count_changes) {
    counts.push_back(fmt::format("{} {:+}", printable(type), change));
  }
  // A diff does not count casts, or the ops that decompress weights, as part of the graph.
  const bool is_same_graph = summary.diff && summary.diff->graph == GraphChange::same;
  const std::string text =
      counts.empty() ? ""
                     : fmt::format("  {}: {}.\n", is_same_graph ? "Casts and decompressing ops" : "Op counts",
                                   fmt::join(counts, ", "));
  return text + moved_ops_text(summary.moved_ops, std::ssize(summary.moved_ops)) +
         slower_ops_text(summary.slower_ops.value_or(std::vector<SlowerOp>()),
                         "The ops that added most to the time, in one brief run of each model");
}

std::string agreement_text(const OutputAgreement& agreement) {
  for (const OutputAccuracy& output : agreement.outputs) {
    if (output.new_non_finite_count) return fmt::format("The output {}.", figures_text(output));
  }
  const OutputAccuracy* worst = worst_output(agreement.outputs);
  std::string gap = gap_in(agreement.outputs).value_or("");
  if (worst == nullptr) return gap;
  const std::string samples = count_text(agreement.samples, "sample", "samples");
  const std::string finding =
      worst->exact ? fmt::format("The two sides' outputs are identical on {}.", samples)
                   : fmt::format("The two sides' outputs {} on {}. At worst, {}.",
                                 agreement.agree ? "agree" : "differ", samples, figures_text(*worst));
  return gap.empty() ? finding : finding + ' ' + gap;
}

std::string tail_text(const TailComparison& tail) {
  return fmt::format("The 99th percentile went from {} to {}: {} (95% interval: {} to {}).",
                     milliseconds_text(tail.base_p99_ms), milliseconds_text(tail.candidate_p99_ms),
                     rise_text(tail.ratio), rise_text(tail.ci95.at(0)), rise_text(tail.ci95.at(1)));
}

}  // namespace

std::string remark_on(const Comparison& comparison) {
  if (const auto& again = comparison.confirmation)
    return fmt::format("{} by fresh pairs ({})", again->confirmed ? "confirmed" : "not confirmed",
                       rise_text(again->ratio));
  if (comparison.verdict != Verdict::inconclusive) return "";
  if (!comparison.detectable_percent) return "needs two launches a side";
  // With only two pairs, the detectable rise can run into the billions.
  constexpr double largest_telling_percent = 1000;
  if (*comparison.detectable_percent > largest_telling_percent) return "too noisy to show any change";
  return fmt::format("too noisy to detect a rise under {:.1f}%", *comparison.detectable_percent);
}

std::string interval_text(const Comparison& comparison) {
  if (is_exact(comparison.metric)) return "exact";
  const auto& ends = comparison.ci95;
  return ends && ends->size() == 2
             ? fmt::format("{} to {}", rise_text(ends->front()), rise_text(ends->back()))
             : "-";
}

std::vector<std::string> engine_remarks(const ComparisonSummary& summary) {
  std::vector<std::string> remarks;
  if (const auto& sides = summary.ran_with)
    remarks.push_back(
        fmt::format("The base ran on {}. The candidate ran on {}.", sides->base, sides->candidate));
  if (summary.tails) std::ranges::transform(*summary.tails, std::back_inserter(remarks), tail_text);
  return remarks;
}

std::vector<std::string> output_remarks(const ComparisonSummary& summary) {
  std::vector<std::string> remarks;
  const std::vector<OutputAgreement> all = summary.agreement.value_or(std::vector<OutputAgreement>());
  for (const OutputAgreement& agreement : all) {
    if (agreement.error) continue;
    remarks.push_back((all.size() > 1 ? setting_text(agreement.compute_units, agreement.shapes) + ": " : "") +
                      agreement_text(agreement));
  }
  return remarks;
}

std::string outcome_text(const ComparisonSummary& summary) {
  const bool gates_no_metric = std::ranges::none_of(
      summary.gates, [](const Gate& gate) { return enum_named<Metric>(gate.name).has_value(); });
  if (gates_no_metric && !summary.gates.empty())
    return worst_status(summary.gates) == GateStatus::passed
               ? name_of(GateStatus::passed)
               : boost::algorithm::to_lower_copy(gate_title(summary.gates.front()));
  const bool fails_otherwise =
      worst_status(summary.gates) == GateStatus::failed && summary.verdict != Verdict::regressed;
  if (!fails_otherwise) return name_of(summary.verdict);
  return fmt::format("the {} gate failed, and the metrics' verdict is {}", summary.gates.front().name,
                     name_of(summary.verdict));
}

std::string comparison_report_text(const ComparisonReport& report) {
  return gates_text(report.comparison.gates) + comparison_text(report);
}

std::string comparison_text(const ComparisonReport& report) {
  const ComparisonSummary& summary = report.comparison;
  std::string text = fmt::format("{} against {}: {}\n", printable(summary.candidate.name),
                                 printable(summary.base.name), outcome_text(summary));
  if (summary.diff && !summary.same_model) text += fmt::format("  {}\n", printable(summary.diff->summary));
  if (summary.test_double)
    text += "  TEST DOUBLE: a stand-in for Core ML made up these figures. None is a measurement.\n";
  text += fmt::format(
      "{}  {} {}{}\n{}", metrics_table(report.comparisons),
      std::ranges::any_of(report.comparisons, &Comparison::gated) ? "* decides the verdict."
                                                                  : "None of these metrics is a gate.",
      method_text(summary.method), summary.same_model ? " The two models' files are the same." : "",
      graph_changes_text(summary));
  for (const std::vector<std::string>& remarks : {engine_remarks(summary), output_remarks(summary)}) {
    for (const std::string& remark : remarks) {
      text += fmt::format("  {}\n", printable(remark));
    }
  }
  for (const std::string& warning : summary.warnings) {
    text += fmt::format("  Warning: {}\n", printable(warning));
  }
  return text;
}

}  // namespace aneprof
