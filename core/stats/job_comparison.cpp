#include "core/stats/job_comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <utility>

#include "core/documents/history/series_points.hpp"
#include "core/json/json_text.hpp"
#include "core/stats/comparison_gates.hpp"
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

std::vector<const Measurement*> good_measurements(const Job& job) {
  std::vector<const Measurement*> good;
  if (job.result) {
    for (const Measurement& measurement : job.result->measurements) {
      if (measurement.status == MeasurementStatus::ok && measurement.predict) good.push_back(&measurement);
    }
  }
  if (good.empty()) throw Error(ErrorCode::no_result, "Job {} has no timings to compare.", job.id);
  return good;
}

std::map<std::string, Shape> shapes_of(const Measurement& measurement) {
  std::map<std::string, Shape> shapes;
  for (const InputSummary& input : measurement.inputs) {
    shapes[input.name] = input.shape;
  }
  return shapes;
}

ComparisonSummary summarise_jobs(const Job& base, const Job& candidate) {
  const auto& before = base.result.value().model;
  const auto& after = candidate.result.value().model;
  if (before && after) return summarise_changes(*before, *after);
  return {.base = base.model,
          .candidate = candidate.model,
          .same_model = base.model.id.is_known() && base.model.id == candidate.model.id};
}

std::vector<std::string> differences(const Job& base, const Measurement& before, const Job& candidate,
                                     const Measurement& after) {
  std::vector<std::string> warnings;
  const auto note = [&](std::string_view what, const std::string& first, const std::string& second) {
    if (first != second)
      warnings.push_back(fmt::format("The {} differs: {} and then {}.", what, first, second));
  };
  note("machine", base.result.value().machine.name, candidate.result.value().machine.name);
  note("OS build", base.result.value().machine.os_build, candidate.result.value().machine.os_build);
  note("engine", before.engine, after.engine);
  note("setting of compute units", name_of(before.compute_units), name_of(after.compute_units));
  note("set of engine options", to_json_text(base.request.engine_options),
       to_json_text(candidate.request.engine_options));
  note("function", base.request.function.value_or("the default"),
       candidate.request.function.value_or("the default"));
  if (after.engine != coreml_engine_name)
    warnings.push_back(
        fmt::format("The engine was {}, so these do not count as Core ML's timings.", after.engine));
  return warnings;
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
  for (const auto& [type, count] : base.op_counts) {
    summary.op_count_changes[type] -= count;
  }
  std::erase_if(summary.op_count_changes, [](const auto& change) { return change.second == 0; });
  return summary;
}

void settle_verdict(ComparisonSummary& summary, const std::vector<Comparison>& comparisons,
                    const JobRequest& request, bool lacks_a_setting) {
  bool has_gap = lacks_a_setting;
  const auto count_of = [&](Metric metric) {
    return std::ranges::count(comparisons, metric, &Comparison::metric);
  };
  for (const Metric gate : request.gates.value_or(std::vector<Metric>())) {
    if (is_of_the_whole_model(gate) || count_of(gate) == count_of(Metric::predict_ms)) continue;
    summary.warnings.push_back(
        fmt::format("{} is a gate, but was not measured with every setting.", name_of(gate)));
    has_gap = true;
  }
  summary.verdict = overall_verdict(comparisons);
  const auto slowed = std::ranges::find_if(comparisons, is_ungated_slowdown);
  if (slowed != comparisons.end() && !request.gates.value_or(usual_gates()).empty()) {
    summary.warnings.push_back(fmt::format(
        "Predict time regressed with {}. That fails nothing, since `gates` does not name predict_ms.",
        name_of(slowed->compute_units)));
  }
  if (has_gap && summary.verdict != Verdict::regressed) summary.verdict = Verdict::inconclusive;
}

void add_setting(ComparisonSummary& summary, const Measurement& base, const Measurement& candidate) {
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
  const auto key_of = [](const OperationResult& operation) {
    return std::pair(operation.stage.value_or(""), operation.name);
  };
  std::map<std::pair<std::string, std::string>, Device> before;
  for (const OperationResult& operation : *base.operations) {
    if (operation.device && !operation.name.empty()) before.emplace(key_of(operation), *operation.device);
  }
  for (const OperationResult& operation : *candidate.operations) {
    const auto earlier = before.find(key_of(operation));
    if (earlier == before.end() || !operation.device || earlier->second == *operation.device) continue;
    summary.moved_ops.push_back({.name = operation.name,
                                 .type = operation.type,
                                 .compute_units = candidate.compute_units,
                                 .from = earlier->second,
                                 .to = *operation.device});
  }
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
                  .base_p99_ms = median(before),
                  .candidate_p99_ms = median(after),
                  .ratio = estimate->ratio(),
                  .ci95 = estimate->ci95()});
}

ComparisonReport compare_stored_jobs(const Job& base, const Job& candidate, const JobRequest& settings) {
  const std::vector<const Measurement*> earlier = good_measurements(base);
  const std::vector<const Measurement*> later = good_measurements(candidate);
  ComparisonSummary summary = summarise_jobs(base, candidate);
  const bool have_one_setting =
      base.result.value().measurements.size() == 1 && candidate.result.value().measurements.size() == 1;
  std::vector<MetricEvidence> evidence;
  for (const Measurement* after : later) {
    // If each job has one setting, the two are compared even if they differ, since that may be the purpose.
    const auto before = have_one_setting
                            ? earlier.begin()
                            : std::ranges::find(earlier, after->compute_units, &Measurement::compute_units);
    if (before == earlier.end()) continue;
    if (evidence.empty()) summary.warnings = differences(base, **before, candidate, *after);
    std::ranges::copy(gather_evidence(**before, *after, {}), std::back_inserter(evidence));
    add_setting(summary, **before, *after);
  }
  if (evidence.empty())
    throw Error(ErrorCode::no_result, "Jobs {} and {} measured no setting in common.", base.id, candidate.id);
  std::ranges::copy(
      whole_model_evidence(base.result.value(), candidate.result.value(), evidence.front().compute_units),
      std::back_inserter(evidence));
  ComparisonReport report{.comparisons = judge_evidence(evidence, settings),
                          .comparison = std::move(summary)};
  report.comparison.method = ComparisonMethod::unpaired;
  std::vector<std::string> gaps;
  for (const ComputeUnits units : every_compute_units) {
    const auto has = [&](const auto& side) {
      return std::ranges::count(side, units, &Measurement::compute_units) > 0;
    };
    if (have_one_setting || has(earlier) == has(later)) continue;
    report.comparison.warnings.push_back(
        fmt::format("{} was not compared, since only the {} has timings for it.", name_of(units),
                    has(earlier) ? "base" : "candidate"));
    gaps.push_back(report.comparison.warnings.back());
  }
  settle_verdict(report.comparison, report.comparisons, settings, !gaps.empty());
  JobResult judged{.comparisons = report.comparisons, .comparison = report.comparison};
  settle_gates(judged, settings, gaps);
  report.comparison = std::move(judged.comparison.value());
  return report;
}

}  // namespace aneprof
