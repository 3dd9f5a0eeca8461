#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/documents/fallback.hpp"
#include "core/fallback/cost_estimate.hpp"

namespace aneprof {

// A step holds the working data for one measured or predicted op, from which the report is built.
struct Step {
  // Until find_reasons() runs, only a rejected op has a `reason`.
  FallbackOperation op;
  Cost cost;
  // Lists the causes that keep the op off the Neural Engine: its own, and those of the ops that enclose it.
  std::vector<std::string> obstacles;
  std::string_view evidence;
  Purpose purpose = Purpose::other;
  std::optional<Cost> cost_as_a_convolution;
  // A rewrite keeps some op that converts the app's integers or image, and drops those that only served
  // int32.
  bool outlasts_fixes = false;
  bool goes_with_int32 = false;
};

}  // namespace aneprof
