#include "core/report/text/comparison_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <vector>

#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/text/gate_text.hpp"

namespace aneprof {
namespace {

using enum Align;

std::string metrics_table(const std::vector<Comparison>& comparisons) {
  Table table({left, left, right, right, right, left, left, left});
  table.add({"Compute units", "Metric", "Base", "Candidate", "Change", "95% interval", "Verdict", ""});
  for (const Comparison& one : comparisons) {
    table.add({is_of_the_whole_model(one.metric) ? "" : name_of(one.compute_units),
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
  constexpr std::size_t most_moves = 10;
  std::vector<std::string> counts;
  counts.reserve(summary.op_count_changes.size());
  for (const auto& [type, change] : summary.op_count_changes) {
    counts.push_back(fmt::format("{} {:+}", printable(type), change));
  }
  std::string text = counts.empty() ? "" : fmt::format("  Op counts: {}.\n", fmt::join(counts, ", "));
  if (summary.moved_ops.empty()) return text;

  Table table({left, left, left, left});
  for (const MovedOp& op :
       std::span(summary.moved_ops).first(std::min(summary.moved_ops.size(), most_moves))) {
    table.add({name_of(op.compute_units), fmt::format("{} to {}", name_of(op.from), name_of(op.to)), op.type,
               op.name});
  }
  return text + fmt::format("  {} changed device{}\n{}",
                            count_text(std::ssize(summary.moved_ops), "op", "ops"),
                            summary.moved_ops.size() > most_moves ? ", and --json has them all:" : ":",
                            table.text("    "));
}

std::string agreement_text(const OutputAgreement& agreement) {
  const OutputAccuracy* worst = nullptr;
  for (const OutputAccuracy& output : agreement.outputs) {
    if (!output.exact && (worst == nullptr || output.snr_db < worst->snr_db)) worst = &output;
  }
  if (worst == nullptr)
    return agreement.agree ? "The two sides' outputs are identical." : "The two sides share no output.";
  if (worst->nan_count + worst->infinity_count > 0 && !worst->snr_db)
    return fmt::format("The output {:?} is not finite, so it cannot be compared.", worst->name);
  if (!worst->snr_db)
    return fmt::format("The base's {:?} has another size, or is all zero or not finite.", worst->name);
  return fmt::format("The two sides' outputs {} {:.1f} dB, in {:?} at worst.",
                     agreement.agree ? "agree to" : "differ, with a signal-to-noise ratio of", *worst->snr_db,
                     worst->name);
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
  return fmt::format("could have shown a rise of {:.1f}%", *comparison.detectable_percent);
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
  if (summary.agreement)
    std::ranges::transform(*summary.agreement, std::back_inserter(remarks), agreement_text);
  if (summary.tails) std::ranges::transform(*summary.tails, std::back_inserter(remarks), tail_text);
  return remarks;
}

std::string comparison_report_text(const ComparisonReport& report) {
  return gates_text(report.comparison.gates) + comparison_text(report);
}

std::string comparison_text(const ComparisonReport& report) {
  const ComparisonSummary& summary = report.comparison;
  std::string text = fmt::format("{} against {}: {}\n", printable(summary.candidate.name),
                                 printable(summary.base.name), name_of(summary.verdict));
  if (summary.test_double)
    text += "  TEST DOUBLE: a stand-in for Core ML made up these figures. None is a measurement.\n";
  text += fmt::format(
      "{}  * decides the verdict. {}{}\n{}", metrics_table(report.comparisons), method_text(summary.method),
      summary.same_model ? " The two models' files are the same." : "", graph_changes_text(summary));
  for (const std::string& remark : engine_remarks(summary)) {
    text += fmt::format("  {}\n", printable(remark));
  }
  for (const std::string& warning : summary.warnings) {
    text += fmt::format("  Warning: {}\n", printable(warning));
  }
  return text;
}

}  // namespace aneprof
