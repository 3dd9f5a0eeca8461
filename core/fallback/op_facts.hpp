#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/coreml/coreml_model.hpp"

namespace aneprof {

struct TensorFacts {
  // Empty for an output.
  std::string_view parameter;
  DataType type = DataType::unknown;
  Shape shape;
  // Where the shape is flexible, a guess for the model's default inputs.
  double elements = 0;
  bool is_constant = false;
  // It is a float16 value that was just cast.
  bool was_float16 = false;

  // Of an axis that is counted from the end, from 1. It is 1 where there is no such axis, or it is flexible.
  std::int64_t size_from_end(std::size_t place) const;
  // The same, with a guess where it is flexible.
  double guessed_size_from_end(std::size_t place) const;
};

// What the rules and the cost estimate may know of an op. Names only label it. It points into its model.
struct OpFacts {
  const Operation* operation = nullptr;
  std::string stage;
  // The place of the op whose block holds this one.
  std::optional<std::size_t> parent;
  std::vector<TensorFacts> inputs;
  std::vector<TensorFacts> outputs;
  // For a convolution or a pool.
  Shape kernel;
  Shape strides;
  bool transposes_x = false;
  bool steps_backwards = false;
  // Whether anything but a write to a state takes its result.
  bool is_read = false;

  const std::string& type() const { return operation->type; }
  // An empty tensor where the op has no such parameter.
  const TensorFacts& input(std::string_view parameter) const;
};

// The ops of every stage in order, nested ones too, and no constants.
std::vector<OpFacts> list_op_facts(const CoreMlModel& model, const std::optional<std::string>& function);

}  // namespace aneprof
