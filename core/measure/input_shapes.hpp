#pragma once

#include <vector>

#include "core/measure/input_plan.hpp"

namespace aneprof {

// Takes the shape from the plan's file, the job or the model's default. Throws Error(invalid_input).
void choose_shape(InputPlan& plan, const Feature& feature, const JobRequest& job);

// Inputs such as token ids and their mask must change size together. A shape that the job gave for one input
// therefore also sets the shapes of the other inputs that are flexible in the same way.
void tie_shapes(const std::vector<Feature>& features, std::vector<InputPlan>& plans);

}  // namespace aneprof
