#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "core/engines/onnxruntime/lowering/scope.hpp"

namespace aneprof {

// A known op is used in a way that cannot be lowered. The message follows the op's type: "with clip".
class UnsupportedUse : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// One op's parameters, and the means to add ONNX nodes on its behalf.
class OpContext {
 public:
  OpContext(const Operation& operation, Scope& scope) : operation_(operation), scope_(scope) {}

  bool has(const std::string& parameter) const { return operation_.inputs.contains(parameter); }
  bool is_constant(const std::string& parameter) const;
  const ValueType& type(const std::string& parameter) const;
  const Shape& shape(const std::string& parameter) const;
  std::int64_t rank(const std::string& parameter) const { return std::ssize(shape(parameter)); }
  const ValueType& output_type() const;

  // Parameters as tensors of the graph.
  Value input(const std::string& parameter);
  Value optional_input(const std::string& parameter) { return has(parameter) ? input(parameter) : Value(); }
  std::vector<Value> inputs(const std::string& parameter);
  // As int64, which ONNX wants for shapes and positions.
  Value indices(const std::string& parameter);

  // Parameters that must be constants. One that is left out gives the fallback.
  Integers integers(const std::string& parameter, Integers fallback = {});
  std::int64_t integer(const std::string& parameter, std::int64_t fallback = 0);
  bool flag(const std::string& parameter) { return integer(parameter) != 0; }
  double number(const std::string& parameter, double fallback = 0);
  std::string text(const std::string& parameter, const std::string& fallback) const;

  // Counts a negative axis from the end, and checks its range.
  std::int64_t axis_from_start(std::int64_t axis, std::int64_t rank) const;
  [[noreturn]] void refuse_as_malformed(const std::string& fault) const;

  Value node(const std::string& type, const std::vector<Value>& inputs, const Attributes& attributes = {});
  std::vector<Value> node(const std::string& type, const std::vector<Value>& inputs,
                          const Attributes& attributes, std::size_t output_count);
  Value constant(Tensor tensor) { return scope_.add_constant(operation_.name(), std::move(tensor)); }
  Value list(const Integers& values) { return constant(Tensor::of_integers({std::ssize(values)}, values)); }
  Value filled(const Shape& shape, double value);

 private:
  const std::vector<Argument>& arguments(const std::string& parameter) const;
  const Constant& constant_parameter(const std::string& parameter) const;

  const Operation& operation_;
  Scope& scope_;
};

}  // namespace aneprof
