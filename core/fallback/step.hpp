#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/documents/fallback.hpp"
#include "core/fallback/cost_estimate.hpp"

namespace aneprof {

// One op on its way into a report, whether it was measured or predicted.
struct Step {
  // Only a rejected op has its `reason` as yet.
  FallbackOperation op;
  Cost cost;
  // The causes that keep it off the Neural Engine: its own, and those of the ops around its block.
  std::vector<std::string> obstacles;
  std::string_view evidence;
};

}  // namespace aneprof
