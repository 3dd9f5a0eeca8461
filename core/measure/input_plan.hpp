#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/graph/tensor.hpp"
#include "core/protocol/launch.hpp"

namespace aneprof {

// What one input will be. Its values are `file`, or else drawn evenly from `low` to `high`.
struct InputPlan {
  std::string name;
  DataType type = DataType::float32;
  Shape shape;
  InputOrigin origin = InputOrigin::random;
  double low = 0;
  double high = 1;
  // Also where the type could hold fractions.
  bool is_whole = false;
  // Set where the values were inferred from it.
  Omittable<InputRole> role;
  std::optional<Tensor> file;
  // Set, in place of all the above, for an input of strings.
  std::optional<std::string> text;
  // The model can do without it, and the job does not mention it.
  bool may_be_left_out = false;
  bool shape_is_given = false;
  // The model left a size open and the job did not give it.
  bool shape_is_assumed = false;
};

// Checks the job's function, shapes and inputs against the model. Throws Error(invalid_input).
std::vector<InputPlan> plan_inputs(const LaunchRequest& request);

}  // namespace aneprof
