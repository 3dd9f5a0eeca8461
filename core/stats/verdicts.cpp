#include "core/stats/verdicts.hpp"

#include <algorithm>
#include <cmath>

namespace aneprof {
namespace {

Comparison describe_evidence(const MetricEvidence& evidence, const JobRequest& request) {
  const std::string name = name_of(evidence.metric);
  const Floor given = request.floors && request.floors->contains(name) ? request.floors->at(name) : Floor();
  const MetricDefinition usual = definition_of(evidence.metric);
  const double absolute = given.absolute.value_or(usual.floor_absolute);

  Comparison comparison{.compute_units = evidence.compute_units,
                        .metric = evidence.metric,
                        .base = evidence.base,
                        .candidate = evidence.candidate,
                        .gated = has_gate(request, name),
                        .floor_percent = given.percent.value_or(usual.floor_percent),
                        .shapes = evidence.shapes};
  if (evidence.base > 0) {
    comparison.ratio = evidence.estimate ? evidence.estimate->ratio() : evidence.candidate / evidence.base;
    // On a noisy machine the two medians can contradict the ratio, which is the better estimate.
    if (evidence.estimate) comparison.base = evidence.candidate / evidence.estimate->ratio();
    comparison.floor_percent = std::max(comparison.floor_percent, absolute / comparison.base * 100);
  }
  if (!is_exact(evidence.metric)) return comparison;

  const bool counts = std::abs(evidence.candidate - evidence.base) >
                      std::max(absolute, evidence.base * comparison.floor_percent / 100);
  const Verdict direction =
      is_worse(evidence.metric, evidence.base, evidence.candidate) ? Verdict::regressed : Verdict::improved;
  comparison.verdict = counts ? direction : Verdict::unchanged;
  if (comparison.ratio) comparison.ci95 = std::vector(2, *comparison.ratio);
  return comparison;
}

Verdict verdict_of(const RatioEstimate& estimate, double p_value, double floor_percent) {
  const double floor = 1 + (floor_percent / 100);
  if (p_value < significance_level && estimate.ratio() > floor) return Verdict::regressed;
  if (p_value < significance_level && estimate.ratio() < 1 / floor) return Verdict::improved;
  const std::vector<double> interval = estimate.ci95();
  return interval.front() >= 1 / floor && interval.back() <= floor ? Verdict::unchanged
                                                                   : Verdict::inconclusive;
}

}  // namespace

std::vector<Comparison> judge_evidence(const std::vector<MetricEvidence>& evidence,
                                       const JobRequest& request) {
  std::vector<double> p_values;
  for (const MetricEvidence& one : evidence) {
    if (one.estimate) p_values.push_back(one.estimate->p_value() / one.level_share);
  }
  const std::vector<double> adjusted = holm_adjusted(p_values);
  // Each job of a batch is judged as it ends, so the jobs split the significance level equally.
  const double family_size = request.family_size.value_or(1);

  std::vector<Comparison> comparisons;
  comparisons.reserve(evidence.size());
  auto p_value = adjusted.begin();
  for (const MetricEvidence& one : evidence) {
    Comparison& comparison = comparisons.emplace_back(describe_evidence(one, request));
    if (!one.estimate) continue;
    comparison.ci95 = one.estimate->ci95();
    comparison.p_value = std::min(1.0, *p_value++ * family_size);
    comparison.verdict = verdict_of(*one.estimate, *comparison.p_value, comparison.floor_percent);
    comparison.detectable_percent =
        std::max(comparison.floor_percent,
                 one.estimate->detectable_percent(significance_level * one.level_share / family_size /
                                                  static_cast<double>(adjusted.size())));
  }
  return comparisons;
}

// The direction is known beforehand, so this test is one-sided.
void confirm(Comparison& regression, const RatioEstimate& fresh) {
  const bool confirmed =
      verdict_of(fresh, fresh.p_value() / 2, regression.floor_percent) == Verdict::regressed;
  regression.confirmation =
      Confirmation{.ratio = fresh.ratio(), .ci95 = fresh.ci95(), .confirmed = confirmed};
  regression.verdict = confirmed ? Verdict::regressed : Verdict::inconclusive;
}

Verdict overall_verdict(const std::vector<Comparison>& comparisons) {
  for (const Verdict verdict : worst_verdict_first) {
    if (std::ranges::any_of(comparisons,
                            [&](const Comparison& one) { return one.gated && one.verdict == verdict; }))
      return verdict;
  }
  return Verdict::inconclusive;
}

}  // namespace aneprof
