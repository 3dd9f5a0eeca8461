#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/engines/onnxruntime/lowering/emitter.hpp"
#include "core/model/graph/weights.hpp"

namespace aneprof {

// Every floating type becomes float32, and the narrow integers, which ONNX Runtime has few kernels for,
// int32.
DataType lowered_type(DataType type);

// What one function's variables have become in the ONNX graph. Its operations must outlive it.
class Scope {
 public:
  explicit Scope(Weights& weights) : weights_(weights), frames_(1) {}

  // The names that are defined between these two are then forgotten, and any that they hid come back.
  void enter_block() { frames_.emplace_back(); }
  void leave_block() { frames_.pop_back(); }
  bool is_in_block() const { return frames_.size() > 1; }

  void define(const Variable& variable, Value value);
  // For a const or a constexpr op. Nothing is loaded yet.
  void define_constant(const Operation& operation);

  const ValueType& type_of(const Argument& argument) const;
  bool is_constant(const Argument& argument) const;
  // Null for anything but a plain constant.
  const Constant* literal_of(const Argument& argument) const;
  // A constant's numbers, decompressed.
  Tensor load(const Argument& argument, int depth = 0);
  // A constant joins the graph only when it is first used as a tensor.
  Term term_of(const Argument& argument, Emitter& user);

 private:
  struct Binding {
    ValueType type;
    // Set for a constant.
    const Operation* maker = nullptr;
    std::size_t output = 0;
    mutable Value value;
  };

  const Binding& binding(const std::string& name) const;

  Weights& weights_;
  std::vector<std::map<std::string, Binding>> frames_;
};

}  // namespace aneprof
