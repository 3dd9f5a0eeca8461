#pragma once

#include <vector>

#include "core/measure/input_plan.hpp"

namespace aneprof {

// From the plan's file, or the job, or else the model's default. Throws Error(invalid_input).
void choose_shape(InputPlan& plan, const Feature& feature, const JobRequest& job);

// Inputs such as token ids and their mask must change size together, so a shape that the job gave for one
// also settles those of the others that are flexible in the same way.
void tie_shapes(const std::vector<Feature>& features, std::vector<InputPlan>& plans);

}  // namespace aneprof
