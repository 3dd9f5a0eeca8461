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
  bool is_text_given = false;
  // Random values depend on this number, which is the input's place unless it shares another model's values.
  std::int64_t stream = 0;
  // This is true if the other model of a comparison takes these values as float16.
  bool rounds_to_half = false;
  // This is true if the other model of a comparison has no such input.
  bool is_lone = false;
  // This is true if the input is optional and the job does not mention it.
  bool may_be_left_out = false;
  bool shape_is_given = false;
  // This is true if the model left a size open and the job did not give that size.
  bool shape_is_assumed = false;
};

// Checks the job's function, shapes and inputs against the model. Throws Error(invalid_input).
std::vector<InputPlan> plan_inputs(const ModelDescription& model, const JobRequest& job,
                                   const TensorFiles& files);

// Returns whether the job chose the input's values.
inline bool is_given(const InputPlan& plan) {
  return plan.origin == InputOrigin::file || plan.origin == InputOrigin::constant ||
         plan.origin == InputOrigin::range;
}

// Sets each length input to the size of the axis that it measures. Every shape must already be known.
void settle_lengths(const std::vector<Feature>& features, std::vector<InputPlan>& plans);

}  // namespace aneprof
