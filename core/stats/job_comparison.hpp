#pragma once

#include <span>
#include <vector>

#include "core/documents/job.hpp"
#include "core/stats/verdicts.hpp"

namespace aneprof {

// For two measurements that are `ok`. With `pair_ratios` of predict time, their warm launches count as pairs.
std::vector<MetricEvidence> gather_evidence(const Measurement& base, const Measurement& candidate,
                                            std::span<const double> pair_ratios);
// Such as the size. These metrics belong to no setting, and are listed under `units`.
std::vector<MetricEvidence> whole_model_evidence(const JobResult& base, const JobResult& candidate,
                                                 ComputeUnits units);

// Everything but the verdict, the method and the warnings.
ComparisonSummary summarise_changes(const ModelDescription& base, const ModelDescription& candidate);
// For sides that were measured in pairs. It warns if a launch has too few predictions to have a tail.
void add_tail(ComparisonSummary& summary, const Measurement& base, const Measurement& candidate);

// The two measurements' warnings, and the ops that changed device.
void add_setting(ComparisonSummary& summary, const Measurement& base, const Measurement& candidate);
// What could not be compared may be the very regression, so a gap allows no clean verdict.
void settle_verdict(ComparisonSummary& summary, const std::vector<Comparison>& comparisons,
                    const JobRequest& request, bool lacks_a_setting);

// Two profiles that list their ops. `settings` gives the floors. Throws if they have no setting in common.
ComparisonReport compare_stored_jobs(const Job& base, const Job& candidate, const JobRequest& settings);

}  // namespace aneprof
