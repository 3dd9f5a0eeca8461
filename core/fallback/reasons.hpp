#pragma once

#include <vector>

#include "core/fallback/step.hpp"

namespace aneprof {

// Gives every op that is off the Neural Engine its reason, and groups them by it, most costly first.
std::vector<FallbackReason> find_reasons(std::vector<Step>& steps);

// On the device that it runs on. The GPU is taken to be as quick as the CPU.
double cost_as_placed(const Step& step);

}  // namespace aneprof
