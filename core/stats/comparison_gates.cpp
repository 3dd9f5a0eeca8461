#include "core/stats/comparison_gates.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/documents/job_gates.hpp"
#include "core/stats/verdicts.hpp"

namespace aneprof {
namespace {

// An inconclusive result that suggests a rise passes only if its interval ends within this many percentage
// points above the floor, which is the smallest change that counts.
constexpr double tolerated_points_over_the_floor = 10;
// An inconclusive result whose interval reaches this ratio says nothing, whatever its estimate is.
constexpr double meaningless_ratio = 2;

double percent_of(double ratio) {
  return (ratio - 1) * 100;
}

std::string change_in_words(const Comparison& one) {
  const std::string setting = is_of_the_whole_model(one.metric) ? "" : " with " + name_of(one.compute_units);
  if (is_exact(one.metric) || !one.ratio)
    return fmt::format("It went from {:.10g} to {:.10g}{}.", one.base, one.candidate, setting);
  const std::string interval = one.ci95
                                   ? fmt::format(" (95% interval: {:+.1f}% to {:+.1f}%)",
                                                 percent_of(one.ci95->front()), percent_of(one.ci95->back()))
                                   : "";
  return fmt::format("It changed by {:+.1f}%{}{}.", percent_of(*one.ratio), setting, interval);
}

// Noise alone often keeps an interval from fitting within the floor, and must not fail a good model.
bool leaves_real_doubt(const Comparison& one) {
  // The first pairs were singled out for showing a regression, so only the fresh ones are a fair sample.
  const double rise = percent_of(one.confirmation ? one.confirmation->ratio : one.ratio.value_or(1));
  const double highest = (one.confirmation ? one.confirmation->ci95 : one.ci95.value()).back();
  const bool was_not_measured_again = !one.confirmation && one.p_value < significance_level;
  return highest >= meaningless_ratio ||
         (rise > one.floor_percent &&
          (was_not_measured_again ||
           percent_of(highest) > one.floor_percent + tolerated_points_over_the_floor));
}

Gate gate_of_comparison(const Comparison& one, bool is_only_noise) {
  Gate gate{.name = name_of(one.metric), .status = GateStatus::passed, .detail = change_in_words(one)};
  if (one.verdict == Verdict::regressed) gate.status = GateStatus::failed;
  if (one.verdict != Verdict::inconclusive || is_only_noise) return gate;
  if (!one.ci95) {
    gate.status = GateStatus::unchecked;
    gate.detail += " One launch a side cannot tell that from noise. Measure with more `launches`.";
  } else if (leaves_real_doubt(one)) {
    gate.status = GateStatus::unchecked;
    gate.detail +=
        " That is too noisy to rule out a regression. Measure with more `pairs`, or on a quieter machine.";
  }
  return gate;
}

bool compares_a_model_with_itself(const JobResult& result) {
  const ComparisonSummary& summary = result.comparison.value();
  return summary.same_model && !summary.ran_with && result.base_measurements &&
         std::ranges::equal(*result.base_measurements, result.measurements, {}, &Measurement::compute_units,
                            &Measurement::compute_units);
}

Gate gate_of_metric(Metric metric, const JobResult& result, const std::vector<std::string>& gaps) {
  const std::vector<Comparison>& comparisons = result.comparisons.value();
  std::vector<Gate> parts;
  for (const Comparison& one : comparisons) {
    if (one.metric == metric) parts.push_back(gate_of_comparison(one, compares_a_model_with_itself(result)));
  }
  const auto wanted = is_of_the_whole_model(metric)
                          ? 1
                          : std::ranges::count(comparisons, Metric::predict_ms, &Comparison::metric);
  if (parts.empty() || std::ssize(parts) < wanted) {
    parts.push_back(
        {.name = name_of(metric),
         .detail = definition_of(metric).needs_core_ml
                       ? "It was not measured with every setting, since that takes a plan from Core ML. "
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
  std::vector<Gate> gates;
  for (const Metric metric : request.gates.value_or(usual_gates())) {
    if (std::ranges::count(gates, name_of(metric), &Gate::name) == 0)
      gates.push_back(gate_of_metric(metric, result, gaps));
  }
  if (request.min_snr_db) gates.push_back(accuracy_gate_of(request, result.measurements));
  accept_gates(gates, request.accept, request.accepted_by);
  ComparisonSummary& summary = result.comparison.value();
  summary.passed = worst_status(gates) == GateStatus::passed;
  summary.gates = std::move(gates);
}

}  // namespace aneprof
