#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/engines/onnxruntime/lowering/emitter.hpp"
#include "core/model/graph/weights.hpp"

namespace aneprof {

// Maps every floating type to float32. Narrow integers become int32, because ONNX Runtime has few kernels for
// them.
DataType lowered_type(DataType type);

// Maps one function's variables to their values in the ONNX graph. The function's ops must outlive the scope.
class Scope {
 public:
  Scope(Weights& weights, bool rounds_weights)
      : weights_(weights), rounds_weights_(rounds_weights), frames_(1) {}

  // leave_block() forgets the names defined since enter_block(), and restores any names that they shadowed.
  void enter_block() { frames_.emplace_back(); }
  void leave_block() { frames_.pop_back(); }
  bool is_in_block() const { return frames_.size() > 1; }

  void define(const Variable& variable, Value value);
  // Defines the outputs of a const or constexpr op, without loading their data.
  void define_constant(const Operation& operation);

  const ValueType& type_of(const Argument& argument) const;
  bool is_constant(const Argument& argument) const;
  // Returns null unless the argument is a plain, uncompressed constant.
  const Constant* literal_of(const Argument& argument) const;
  // Returns a constant's values, decompressed.
  Tensor load(const Argument& argument, int depth = 0);
  // A constant joins the graph only when it is first used as a tensor.
  Term term_of(const Argument& argument, Emitter& user);

 private:
  struct Binding {
    ValueType type;
    // Points to the defining op for a constant, and is null for any other variable.
    const Operation* maker = nullptr;
    std::size_t output = 0;
    mutable Value value;
  };

  const Binding& binding(const std::string& name) const;

  Weights& weights_;
  bool rounds_weights_;
  std::vector<std::map<std::string, Binding>> frames_;
};

}  // namespace aneprof
