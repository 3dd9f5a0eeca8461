#pragma once

#include <optional>
#include <vector>

#include "core/documents/job_request.hpp"
#include "core/stats/ratio_estimate.hpp"

namespace aneprof {

constexpr double significance_level = 0.05;

// Holds the figures for one metric with one setting, before they are judged.
struct MetricEvidence {
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  Metric metric = Metric::predict_ms;
  double base = 0;
  double candidate = 0;
  // The estimate is nullopt for an exact metric, or if there were too few launches.
  std::optional<RatioEstimate> estimate;
  // A sequential test looks at its data several times, and each look gets this share of the significance
  // level.
  double level_share = 1;
  Omittable<std::map<std::string, Shape>> shapes;
};

// Judges all the evidence together, by the request's floors and gates, and corrects for multiple comparisons.
std::vector<Comparison> judge_evidence(const std::vector<MetricEvidence>& evidence,
                                       const JobRequest& request);

// A regression stands only if fresh pairs show it too.
void confirm(Comparison& regression, const RatioEstimate& fresh);

// Returns the worst verdict of the gated comparisons, which is `unchanged` only if all of them are.
Verdict overall_verdict(const std::vector<Comparison>& comparisons);

}  // namespace aneprof
