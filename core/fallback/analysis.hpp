#pragma once

#include "core/protocol/launch.hpp"

namespace aneprof {

// Explains the request's measured ops, or else predicts their placement on the request's chip. The caller
// fills in the model's identity.
Fallback analyse_fallback(const LaunchRequest& request);

}  // namespace aneprof
