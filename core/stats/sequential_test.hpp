#pragma once

#include <functional>
#include <vector>

#include "core/stats/verdicts.hpp"

namespace aneprof {

// A result is unchecked unless it rules out a rise of this many percentage points above its floor.
constexpr double tolerated_points_over_the_floor = 10;

// Up to this many pairs are measured whatever they cost, and more only while time remains.
constexpr int usual_pairs = 10;

// Measures further pairs until there are that many in all, and returns the evidence of all of them.
using Sampler = std::function<std::vector<MetricEvidence>(int pairs)>;

// Returns whether there is time to go on until there are that many pairs.
using CanAfford = std::function<bool(int pairs)>;

// Measures the request's `pairs`, or else stops at the first planned look at which the verdicts that matter
// are clear. The looks share the significance level, so stopping early raises no more false alarms.
// `tests` is the most p-values that the job will judge together.
std::vector<MetricEvidence> measure_until_clear(const Sampler& sample, const JobRequest& request, int tests,
                                                const CanAfford& can_afford);

// Measures fresh pairs until they confirm each regression, or there are `most_pairs` of them.
void confirm_with_fresh_pairs(const std::vector<Comparison*>& regressions, const Sampler& sample,
                              const JobRequest& request, int most_pairs);

}  // namespace aneprof
