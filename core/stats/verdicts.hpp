#pragma once

#include <optional>
#include <vector>

#include "core/documents/job_request.hpp"
#include "core/stats/ratio_estimate.hpp"

namespace aneprof {

constexpr double significance_level = 0.05;

// What was found for one metric with one setting, before it is judged.
struct MetricEvidence {
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  Metric metric = Metric::predict_ms;
  double base = 0;
  double candidate = 0;
  // Nothing for an exact metric, or for too few launches.
  std::optional<RatioEstimate> estimate;
};

// Judges them together, by the request's floors and gates, correcting for their number.
std::vector<Comparison> judge_evidence(const std::vector<MetricEvidence>& evidence,
                                       const JobRequest& request);

// A regression stands only if fresh pairs show it too.
void confirm(Comparison& regression, const RatioEstimate& fresh);

// That of the gated comparisons: the worst news first, and `unchanged` only if all are.
Verdict overall_verdict(const std::vector<Comparison>& comparisons);

}  // namespace aneprof
