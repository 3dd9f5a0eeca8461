#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/fallback/step.hpp"
#include "core/fallback/support.hpp"
#include "core/model/dataflow/op_origins.hpp"

namespace aneprof {

std::vector<Step> predict_steps(const std::vector<OpFacts>& ops, const OpOrigins& origins,
                                PredictionTarget target);

constexpr const char* batch_one_linear_cause = "batch_one_linear";

// Returns the device that each op would run on if the causes that `is_fixed` accepts were gone.
std::vector<Device> place(const std::vector<Step>& steps,
                          const std::function<bool(const std::string&)>& is_fixed);

}  // namespace aneprof
