#include "core/stats/job_comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <utility>

#include "core/diff/op_differences.hpp"
#include "core/documents/history/series_points.hpp"
#include "core/json/json_text.hpp"
#include "core/stats/summary.hpp"

namespace aneprof {
namespace {

std::vector<const LaunchRecord*> warm_launches(const Measurement& measurement) {
  std::vector<const LaunchRecord*> warm;
  for (const LaunchRecord& launch : measurement.launches) {
    if (launch.median_ms) warm.push_back(&launch);
  }
  return warm;
}

// Returns the metric's value for each warm launch, or an empty list unless all values are positive. A launch
// that recompiled is comparable only in predict time, so other metrics skip it. They also skip its partner,
// if `other` ran in pairs with `measurement`.
std::vector<double> launch_values(const Measurement& measurement, Metric metric,
                                  const Measurement* other = nullptr) {
  const std::vector<const LaunchRecord*> partners = warm_launches(other != nullptr ? *other : measurement);
  std::vector<double> values;
  for (std::size_t place = 0; const LaunchRecord* warm : warm_launches(measurement)) {
    const LaunchRecord& launch = *warm;
    const bool has_compiled = partners.at(place++)->recompiled || launch.recompiled;
    if (has_compiled && metric != Metric::predict_ms) continue;
    values.push_back(definition_of(metric).of_launch(launch).value_or(0));
    if (values.back() <= 0) return {};
  }
  return values;
}

std::optional<MetricEvidence> exact_evidence(Metric metric, const Measurement& base,
                                             const Measurement& candidate) {
  const MetricDefinition definition = definition_of(metric);
  const bool has_core_ml = base.engine == coreml_engine_name || candidate.engine == coreml_engine_name;
  if (definition.is_of_the_whole_model() || (definition.needs_core_ml && !has_core_ml)) return std::nullopt;
  const std::optional<double> before = definition.of_measurement(base);
  const std::optional<double> after = definition.of_measurement(candidate);
  if (!before || !after) return std::nullopt;
  return MetricEvidence{
      .compute_units = candidate.compute_units, .metric = metric, .base = *before, .candidate = *after};
}

constexpr std::size_t least_samples_for_a_tail = 100;

// Returns each warm launch's 99th percentile, or an empty list if any launch has too few samples.
std::vector<double> tails_of(const Measurement& measurement) {
  std::vector<double> tails;
  for (const LaunchRecord& launch : measurement.launches) {
    if (!launch.predict_ms) continue;
    if (launch.predict_ms->size() < least_samples_for_a_tail) return {};
    tails.push_back(quantile(*launch.predict_ms, 0.99));
  }
  return tails;
}

// An engine gives each op a time, or else only a share of the cost, which the median then turns into one.
std::vector<PlacedOp> placed_ops_of(const Measurement& measurement) {
  const double whole_ms = measurement.predict ? measurement.predict->median_ms : 0;
  std::vector<PlacedOp> ops;
  for (const OperationResult& operation : measurement.operations.value()) {
    ops.push_back({.stage = operation.stage.value_or(""),
                   .name = operation.name,
                   .type = operation.type,
                   .device = operation.device,
                   .cost = operation.time_ms.value_or(operation.cost_percent.value_or(0) / 100 * whole_ms)});
  }
  return ops;
}

std::map<std::string, Shape> shapes_of(const Measurement& measurement) {
  std::map<std::string, Shape> shapes;
  for (const InputSummary& input : measurement.inputs) {
    shapes[input.name] = input.shape;
  }
  return shapes;
}

}  // namespace

std::vector<MetricEvidence> gather_evidence(const Measurement& base, const Measurement& candidate,
                                            std::span<const double> pair_ratios) {
  std::vector<MetricEvidence> evidence;
  for (const Metric metric : comparable_metrics()) {
    if (is_exact(metric)) {
      if (const auto exact = exact_evidence(metric, base, candidate)) evidence.push_back(*exact);
      continue;
    }
    if (definition_of(metric).of_launch == nullptr) continue;
    const std::vector<double> before =
        launch_values(base, metric, pair_ratios.empty() ? nullptr : &candidate);
    const std::vector<double> after = launch_values(candidate, metric, pair_ratios.empty() ? nullptr : &base);
    if (before.empty() || after.empty()) continue;
    std::vector<double> ratios(pair_ratios.begin(), pair_ratios.end());
    if (metric != Metric::predict_ms && !ratios.empty()) {
      ratios.clear();
      std::ranges::transform(after, before, std::back_inserter(ratios), std::divides());
    }
    evidence.push_back({.compute_units = candidate.compute_units,
                        .metric = metric,
                        .base = median(before),
                        .candidate = median(after),
                        .estimate = ratios.empty() ? RatioEstimate::of_groups(before, after)
                                                   : RatioEstimate::of_pairs(ratios)});
  }
  return evidence;
}

std::vector<MetricEvidence> whole_model_evidence(const JobResult& base, const JobResult& candidate,
                                                 ComputeUnits units) {
  std::vector<MetricEvidence> evidence;
  for (const Metric metric : comparable_metrics()) {
    if (!is_of_the_whole_model(metric)) continue;
    const std::optional<double> before = definition_of(metric).of_result(base);
    const std::optional<double> after = definition_of(metric).of_result(candidate);
    if (before && after)
      evidence.push_back({.compute_units = units, .metric = metric, .base = *before, .candidate = *after});
  }
  return evidence;
}

ComparisonSummary summarise_changes(const ModelDescription& base, const ModelDescription& candidate) {
  ComparisonSummary summary{.base = {.id = base.id, .name = base.name},
                            .candidate = {.id = candidate.id, .name = candidate.name},
                            .same_model = base.id == candidate.id,
                            .op_count_changes = candidate.op_counts};
  if (have_same_content(base, candidate)) summary.same_content = true;
  for (const auto& [type, count] : base.op_counts) {
    summary.op_count_changes[type] -= count;
  }
  std::erase_if(summary.op_count_changes, [](const auto& change) { return change.second == 0; });
  return summary;
}

void settle_verdict(ComparisonSummary& summary, const std::vector<Comparison>& comparisons,
                    const JobRequest& request, bool lacks_a_setting) {
  bool has_gap = lacks_a_setting;
  for (const Metric metric : comparable_metrics()) {
    if (!has_gate(request, name_of(metric)) || is_of_the_whole_model(metric) ||
        covers_every_setting(comparisons, metric))
      continue;
    summary.warnings.push_back(
        fmt::format("{} is a gate, but was not measured with every setting.", name_of(metric)));
    has_gap = true;
  }
  summary.verdict = overall_verdict(comparisons);
  const auto slowed = std::ranges::find_if(comparisons, is_ungated_slowdown);
  if (slowed != comparisons.end() && !gates_named_by(request).empty()) {
    summary.warnings.push_back(fmt::format(
        "Predict time regressed with {}. That fails nothing, since `gates` does not name predict_ms.",
        name_of(slowed->compute_units)));
  }
  if (has_gap && summary.verdict != Verdict::regressed) summary.verdict = Verdict::inconclusive;

  // Single ops are timed only briefly, so they are named only to explain a regression of the whole.
  if (!summary.slower_ops) return;
  std::erase_if(*summary.slower_ops, [&](const SlowerOp& op) {
    return std::ranges::none_of(comparisons, [&](const Comparison& one) {
      return one.metric == Metric::predict_ms && one.compute_units == op.compute_units && !one.shapes &&
             one.verdict == Verdict::regressed;
    });
  });
  if (summary.slower_ops->empty()) summary.slower_ops.reset();
}

bool covers_every_setting(const std::vector<Comparison>& comparisons, Metric metric) {
  const auto count_of = [&](Metric wanted) {
    return std::ranges::count_if(comparisons,
                                 [&](const Comparison& one) { return one.metric == wanted && !one.shapes; });
  };
  const auto wanted = is_of_the_whole_model(metric) ? 1 : count_of(Metric::predict_ms);
  return count_of(metric) >= std::max<std::ptrdiff_t>(wanted, 1);
}

void add_setting(ComparisonSummary& summary, const Measurement& base, const Measurement& candidate,
                 std::span<const OpPair> op_pairs) {
  for (const auto& [side, measurement] : {std::pair("base", &base), std::pair("candidate", &candidate)}) {
    for (const Warning& warning : measurement->warnings) {
      if (warning.code != name_of(WarningCode::test_double))
        summary.warnings.push_back(
            fmt::format("The {}, with {}: {}", side, name_of(measurement->compute_units), warning.message));
    }
  }
  if (shapes_of(base) != shapes_of(candidate)) {
    const std::string warning =
        fmt::format("The set of input shapes differs: {} and then {}.", to_json_text(shapes_of(base)),
                    to_json_text(shapes_of(candidate)));
    if (std::ranges::count(summary.warnings, warning) == 0) summary.warnings.push_back(warning);
  }
  summary.test_double = summary.test_double || base.test_double || candidate.test_double;
  if (!base.operations || !candidate.operations) return;
  OpDifferences differences =
      compare_placed_ops(placed_ops_of(base), placed_ops_of(candidate), op_pairs, candidate.compute_units);
  std::ranges::move(differences.moved, std::back_inserter(summary.moved_ops));
  if (!summary.slower_ops) summary.slower_ops.emplace();
  std::ranges::move(differences.slower, std::back_inserter(*summary.slower_ops));
}

void add_tail(ComparisonSummary& summary, const Measurement& base, const Measurement& candidate) {
  const std::vector<double> before = tails_of(base);
  const std::vector<double> after = tails_of(candidate);
  std::vector<double> ratios;
  if (before.size() == after.size())
    std::ranges::transform(after, before, std::back_inserter(ratios), std::divides());
  const std::optional<RatioEstimate> estimate = RatioEstimate::of_pairs(ratios);
  if (!estimate) {
    summary.warnings.push_back(fmt::format(
        "The tail was not compared, since that takes {} predictions in each launch. Raise `iterations`.",
        least_samples_for_a_tail));
    return;
  }
  (summary.tails ? *summary.tails : summary.tails.emplace())
      .push_back({.compute_units = candidate.compute_units,
                  .base_p99_ms = median(after) / estimate->ratio(),
                  .candidate_p99_ms = median(after),
                  .ratio = estimate->ratio(),
                  .ci95 = estimate->ci95()});
}

// A load comes before the inputs, so their shapes cannot change its time.
std::vector<MetricEvidence> at_shapes(std::vector<MetricEvidence> evidence,
                                      const Omittable<std::map<std::string, Shape>>& shapes) {
  std::erase_if(evidence,
                [&](const MetricEvidence& one) { return shapes && one.metric == Metric::warm_compile_ms; });
  for (MetricEvidence& one : evidence) {
    one.shapes = shapes;
  }
  return evidence;
}

}  // namespace aneprof
