#pragma once

#include "core/protocol/launch.hpp"

namespace aneprof {

// Has the request's engine compile and run a small model of its own. Throws unless the answer is right.
void try_engine(LaunchRequest request);

}  // namespace aneprof
