#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/graph/tensor.hpp"
#include "core/protocol/launch.hpp"

namespace aneprof {

// Describes how to make one input. Its values come from `file`, or else uniformly from `low` to `high`.
struct InputPlan {
  std::string name;
  DataType type = DataType::float32;
  Shape shape;
  InputOrigin origin = InputOrigin::random;
  double low = 0;
  double high = 1;
  // If this is true, the values are whole numbers even if the type could hold fractions.
  bool is_whole = false;
  // The role is set if the values were inferred from the input's role in the model.
  Omittable<InputRole> role;
  std::optional<Tensor> file;
  // A string input has this text in place of the shape and the numeric values above.
  std::optional<std::string> text;
  // This is true if the input is optional and the job does not mention it.
  bool may_be_left_out = false;
  bool shape_is_given = false;
  // This is true if the model left a size open and the job did not give that size.
  bool shape_is_assumed = false;
};

// Checks the job's function, shapes and inputs against the model. Throws Error(invalid_input).
std::vector<InputPlan> plan_inputs(const LaunchRequest& request);

}  // namespace aneprof
