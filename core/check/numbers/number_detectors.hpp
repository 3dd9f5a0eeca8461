#pragma once

#include "core/check/rules/detector.hpp"

namespace aneprof {

// These find constants that float16 has spoilt, and ops that are known to give wrong values.
Detectors constant_detectors();
Detectors wrong_op_detectors();
// These choose the ops that a rule with a `watch` applies to. Only a simulated run shows whether they are at
// fault.
Detectors watched_op_detectors();

}  // namespace aneprof
