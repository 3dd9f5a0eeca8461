#pragma once

#include "core/protocol/launch.hpp"

namespace aneprof {

// Runs an ML Program on several inputs, in float32 and with its float16 values rounded, to find wrong
// numbers.
LaunchResult simulate_numbers(const LaunchRequest& request);

}  // namespace aneprof
