#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/measure/input_plan.hpp"

namespace aneprof {

struct SharedInputs {
  std::vector<InputPlan> plans;
  // This says why the partner cannot get the same inputs, if it cannot.
  std::optional<std::string> obstacle;
};

// Plans the request's inputs so that its partner, if it has one, gets the same values, even where their names
// or their types differ. Both sides' launches come to the same plan. `sample` holds a real sample's files.
SharedInputs plan_shared_inputs(const LaunchRequest& request, const TensorFiles& sample = {});

}  // namespace aneprof
