#pragma once

#include <vector>

#include "core/fallback/step.hpp"

namespace aneprof {

// Omits the ops that Core ML added itself or gave no device. `predicted` may be empty.
std::vector<Step> measured_steps(const std::vector<OperationResult>& plan, ComputeUnits units,
                                 const std::vector<Step>& predicted);

Agreement count_agreement(const std::vector<Step>& measured, Chip chip);

}  // namespace aneprof
