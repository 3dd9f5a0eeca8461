#pragma once

#include "core/check/rules/detector.hpp"

namespace aneprof {

// These find what keeps a whole model off the Neural Engine. core/fallback has the limits of single ops.
Detectors flexibility_detectors();
Detectors weight_detectors();
Detectors compiler_detectors();

}  // namespace aneprof
