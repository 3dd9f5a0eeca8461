#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/fallback/op_facts.hpp"
#include "core/fallback/step.hpp"

namespace aneprof {

std::vector<Step> predict_steps(const std::vector<OpFacts>& ops, Chip chip);

// Returns the device that each op would run on if the causes that `is_fixed` accepts were gone.
std::vector<Device> place(const std::vector<Step>& steps,
                          const std::function<bool(const std::string&)>& is_fixed);

}  // namespace aneprof
