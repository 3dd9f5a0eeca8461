#pragma once

#include "core/protocol/launch.hpp"

namespace aneprof {

// Compiles and runs the engine's own small test model. Throws unless the answer is right.
void try_engine(LaunchRequest request);

}  // namespace aneprof
