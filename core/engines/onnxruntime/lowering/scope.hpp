#pragma once

#include <map>
#include <string>

#include "core/engines/onnxruntime/lowering/onnx_builder.hpp"
#include "core/model/graph.hpp"
#include "core/model/weights.hpp"

namespace aneprof {

// Lowered values are called "<op>#<number>". No MIL name has this character.
constexpr char value_number_separator = '#';

// Every floating type becomes float32.
constexpr DataType lowered_type(DataType type) {
  return is_floating(type) ? DataType::float32 : type;
}

// What the program's variables have become in the ONNX graph.
class Scope {
 public:
  Scope(OnnxBuilder& builder, Weights& weights) : builder_(builder), weights_(weights) {}

  void define(const Variable& variable, Value value);
  // The operation must outlive the scope.
  void define_constant(const Operation& operation);

  const ValueType& type_of(const Argument& argument) const;
  // Null if the argument is computed.
  const Constant* constant_of(const Argument& argument) const;
  // A constant joins the graph only when it is first used as a tensor.
  Value value_of(const Argument& argument);

  Tensor load(const Constant& constant) { return weights_.load(constant); }
  Value add_constant(const std::string& owner, Tensor tensor);
  std::vector<Value> add_node(const std::string& owner, const std::string& type,
                              const std::vector<Value>& inputs, const Attributes& attributes,
                              std::size_t output_count);

 private:
  struct Binding {
    ValueType type;
    const Constant* constant = nullptr;
    Value value;
  };

  const Binding& binding(const std::string& name) const;
  Value new_value(const std::string& owner);

  OnnxBuilder& builder_;
  Weights& weights_;
  std::map<std::string, Binding> bindings_;
  std::size_t value_count_ = 0;
};

}  // namespace aneprof
