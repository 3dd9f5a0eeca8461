#pragma once

#include <vector>

#include "core/engines/engine.hpp"

namespace aneprof {

struct Inputs {
  InputValues values;
  std::vector<InputSummary> summaries;
  std::vector<Warning> warnings;
};

// The same seed gives the same values in every launch and on every platform.
Inputs make_inputs(const LaunchRequest& request, const Engine& engine);

}  // namespace aneprof
