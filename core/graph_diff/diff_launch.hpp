#pragma once

#include "core/protocol/launch.hpp"

namespace aneprof {

// Compares the request's model, which is the candidate, with its partner. Sets `diff` and `op_pairs`.
LaunchResult diff_models(const LaunchRequest& request);

}  // namespace aneprof
