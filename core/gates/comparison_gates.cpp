#include "core/gates/comparison_gates.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/gates/budget_gates.hpp"
#include "core/gates/check_gates.hpp"
#include "core/gates/model_gates.hpp"
#include "core/stats/job_comparison.hpp"
#include "core/stats/sequential_test.hpp"
#include "core/stats/verdicts.hpp"

namespace aneprof {
namespace {

double percent_of(double ratio) {
  return (ratio - 1) * 100;
}

std::string change_in_words(const Comparison& one) {
  const std::string setting =
      is_of_the_whole_model(one.metric) ? "" : " with " + setting_text(one.compute_units, one.shapes);
  if (is_exact(one.metric) || !one.ratio)
    return fmt::format("It went from {:.10g} to {:.10g}{}.", one.base, one.candidate, setting);
  const std::string interval = one.ci95
                                   ? fmt::format(" (95% interval: {:+.1f}% to {:+.1f}%)",
                                                 percent_of(one.ci95->front()), percent_of(one.ci95->back()))
                                   : "";
  return fmt::format("It changed by {:+.1f}%{}{}.", percent_of(*one.ratio), setting, interval);
}

// Noise alone often keeps an interval from fitting within the floor, and must not fail a good model.
std::optional<std::string> doubt_about(const Comparison& one) {
  if (!one.ci95) return "One launch a side cannot tell that from noise. Measure with more `launches`.";
  if (!one.confirmation && one.p_value < significance_level &&
      percent_of(one.ratio.value_or(1)) > one.floor_percent)
    return "That could not be confirmed by measuring again.";
  // The first pairs were singled out for showing a regression, so only the fresh ones are a fair sample.
  const double highest = percent_of((one.confirmation ? one.confirmation->ci95 : *one.ci95).back());
  const double tolerated = one.floor_percent + tolerated_points_over_the_floor;
  if (highest <= tolerated) return std::nullopt;
  return fmt::format(
      "That is too noisy to rule out a regression of {:.0f}%. Measure with more `pairs` or a larger "
      "`pairs_budget_s`, or on a quieter machine.",
      tolerated);
}

Gate gate_of_comparison(const Comparison& one, bool is_only_noise) {
  Gate gate{.name = name_of(one.metric), .status = GateStatus::passed, .detail = change_in_words(one)};
  if (one.verdict == Verdict::regressed) gate.status = GateStatus::failed;
  if (one.verdict != Verdict::inconclusive || is_only_noise) return gate;
  if (const std::optional<std::string> doubt = doubt_about(one)) {
    gate.status = GateStatus::unchecked;
    gate.detail += ' ' + *doubt;
  }
  return gate;
}

Gate gate_of_metric(Metric metric, const JobResult& result, const std::vector<std::string>& gaps) {
  const std::vector<Comparison>& comparisons = result.comparisons.value();
  std::vector<Gate> parts;
  for (const Comparison& one : comparisons) {
    if (one.metric == metric)
      parts.push_back(gate_of_comparison(one, (result.comparison.value().same_model && ran_alike(result))));
  }
  if (!covers_every_setting(comparisons, metric)) {
    parts.push_back({.name = name_of(metric),
                     .detail = definition_of(metric).needs_core_ml
                                   ? "It was not measured with every setting, since that takes a plan from "
                                     "Core ML and a Neural Engine. "
                                     "Use the coreml engine on a Mac, or leave it out of `gates`."
                                   : "It was not measured with every setting."});
  }
  if (!is_of_the_whole_model(metric) && !gaps.empty())
    parts.push_back({.name = name_of(metric), .detail = gaps.front()});
  sort_worst_first(parts);
  return parts.front();
}

}  // namespace

void settle_gates(JobResult& result, const JobRequest& request, std::vector<std::string> gaps) {
  for (const Measurement& measurement : result.measurements) {
    if (!measurement.error) continue;
    gaps.push_back(fmt::format("{} was not compared. {}{}", name_of(measurement.compute_units),
                               measurement.error->detail,
                               measurement.status == MeasurementStatus::skipped
                                   ? " Use a machine that has it, or leave it out of the compute units."
                                   : ""));
  }
  if (const std::optional<std::string> gap = gap_at_the_upper_bound(result)) gaps.push_back(*gap);
  std::vector<Gate> gates;
  for (const std::string& name : gates_named_by(request)) {
    if (std::ranges::count(gates, name, &Gate::name) > 0) continue;
    const std::optional<Metric> metric = enum_named<Metric>(name);
    gates.push_back(metric ? gate_of_metric(*metric, result, gaps)
                           : gate_of_the_model(name, result, request, gaps));
  }
  std::ranges::move(budget_gates_of(request, result), std::back_inserter(gates));
  overrule_if_unloadable(gates, result, request);
  accept_gates(gates, request.accept, request.accepted_by);
  ComparisonSummary& summary = result.comparison.value();
  summary.passed = worst_status(gates) == GateStatus::passed;
  summary.gates = std::move(gates);
}

}  // namespace aneprof
