#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/fallback/op_purposes.hpp"

namespace aneprof {

struct TensorFacts {
  // The parameter name is empty for an output.
  std::string_view parameter;
  DataType type = DataType::unknown;
  Shape shape;
  // If the shape is flexible, this count is a guess for the model's default inputs.
  double elements = 0;
  bool is_constant = false;
  // This is true for the result of a cast from float16.
  bool was_float16 = false;

  // Returns an axis's size, where `place` 1 is the last axis. Returns 1 for a missing or flexible axis.
  std::int64_t size_from_end(std::size_t place) const;
  // Works like size_from_end(), but guesses the size of a flexible axis.
  double guessed_size_from_end(std::size_t place) const;
};

// Holds what the rules and cost estimate may use of an op. Names are only labels. The model must outlive it.
struct OpFacts {
  const Operation* operation = nullptr;
  std::string stage;
  // This is the index of the op whose block contains this op.
  std::optional<std::size_t> parent;
  std::vector<TensorFacts> inputs;
  std::vector<TensorFacts> outputs;
  // The kernel and the strides apply only to a convolution or a pool.
  Shape kernel;
  Shape strides;
  bool transposes_x = false;
  bool steps_backwards = false;
  // This is true if anything other than write_state uses the op's result.
  bool is_read = false;
  Purpose purpose = Purpose::other;
  // This is true if the op reads an image or integers that the app gives, or makes integers that the app
  // gets.
  bool converts_for_the_app = false;

  const std::string& type() const { return operation->type; }
  // Returns empty facts if the op has no such parameter.
  const TensorFacts& input(std::string_view parameter) const;
};

// Lists the ops of every stage in order, including nested ops and excluding constants.
std::vector<OpFacts> list_op_facts(const ModelFlow& stages);

}  // namespace aneprof
