#pragma once

#include <span>
#include <vector>

#include "core/stats/ramp_fit.hpp"

namespace aneprof {

// A slow drift takes at least this many values, and changes them by at least this share.
constexpr std::size_t shortest_slow_drift = 6;
constexpr double least_slow_drift = 0.05;

struct StepsAndDrifts {
  std::vector<std::size_t> steps;
  std::vector<SeriesSums::Ramp> drifts;
};

// A search for steps cuts a slope into stairs. This finds the slopes, and keeps only the cuts that are steps.
// `logs` are the logarithms of the values, `noise` is their standard deviation, and `cuts` are in order.
StepsAndDrifts separate_slow_drifts(std::span<const double> logs, double noise,
                                    std::span<const std::size_t> cuts);

}  // namespace aneprof
