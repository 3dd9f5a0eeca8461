#pragma once

#include <vector>

#include "core/fallback/step.hpp"

namespace aneprof {

// Assigns a reason to each op that is off the Neural Engine, and groups the ops by reason, costliest first.
std::vector<FallbackReason> find_reasons(std::vector<Step>& steps);

// Returns the op's cost on the device that runs it. The GPU is assumed to be as fast as the CPU.
double cost_as_placed(const Step& step);

// Sums up the ops that are off the Neural Engine by PyTorch module, costliest first. Call find_reasons()
// first.
std::vector<ModuleFallback> group_by_module(const std::vector<Step>& steps);

// Groups the ops by the runtime's own words alone, with none of the advice or the costs that hold for Core
// ML.
std::vector<FallbackReason> reasons_as_reported(const std::vector<Step>& steps);

}  // namespace aneprof
