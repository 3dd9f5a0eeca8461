#pragma once

#include <span>
#include <vector>

#include "core/documents/job.hpp"
#include "core/protocol/launch.hpp"
#include "core/stats/verdicts.hpp"

namespace aneprof {

// Both measurements must be `ok`. If `pair_ratios` of predict time are given, the warm launches are paired.
std::vector<MetricEvidence> gather_evidence(const Measurement& base, const Measurement& candidate,
                                            std::span<const double> pair_ratios);
// Gathers the metrics that belong to no setting, such as the size, and lists them under `units`.
std::vector<MetricEvidence> whole_model_evidence(const JobResult& base, const JobResult& candidate,
                                                 ComputeUnits units);

// Fills in everything but the verdict, the method and the warnings.
ComparisonSummary summarise_changes(const ModelDescription& base, const ModelDescription& candidate);
// Compares the 99th percentiles of sides that were measured in pairs. Warns if a launch has too few samples.
void add_tail(ComparisonSummary& summary, const Measurement& base, const Measurement& candidate);

// Adds the two measurements' warnings, and the ops that changed device or got slower, to `summary`. Without
// `op_pairs`, ops are matched by name.
void add_setting(ComparisonSummary& summary, const Measurement& base, const Measurement& candidate,
                 std::span<const OpPair> op_pairs);
// A missing setting or gated metric may hide a regression, so it makes any other verdict inconclusive.
void settle_verdict(ComparisonSummary& summary, const std::vector<Comparison>& comparisons,
                    const JobRequest& request, bool lacks_a_setting);

// Returns whether the metric was compared wherever predict time was, at the usual shapes.
bool covers_every_setting(const std::vector<Comparison>& comparisons, Metric metric);

// Marks the evidence as being from the upper bound, if there are shapes.
std::vector<MetricEvidence> at_shapes(std::vector<MetricEvidence> evidence,
                                      const Omittable<std::map<std::string, Shape>>& shapes);

}  // namespace aneprof
