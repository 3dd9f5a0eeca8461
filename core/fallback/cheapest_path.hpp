#pragma once

#include <optional>
#include <vector>

#include "core/documents/machine.hpp"

namespace aneprof {

struct PathStep {
  double cpu_ms = 0;
  // Nothing for an op that the Neural Engine cannot take.
  std::optional<double> ane_ms;
};

// Each op's device on the cheapest way through them in order, as Core ML chooses it.
// An op that costs the same on both joins a neighbour on the Neural Engine.
std::vector<Device> cheapest_path(const std::vector<PathStep>& steps);

}  // namespace aneprof
