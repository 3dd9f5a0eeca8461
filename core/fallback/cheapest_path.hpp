#pragma once

#include <optional>
#include <vector>

#include "core/documents/machine.hpp"

namespace aneprof {

struct PathStep {
  double cpu_ms = 0;
  // This is nullopt for an op that the Neural Engine cannot run.
  std::optional<double> ane_ms;
};

// Returns each op's device on the cheapest path through the ops in order, as Core ML chooses it. An op that
// costs the same on both devices joins a neighbour on the Neural Engine.
std::vector<Device> cheapest_path(const std::vector<PathStep>& steps);

}  // namespace aneprof
