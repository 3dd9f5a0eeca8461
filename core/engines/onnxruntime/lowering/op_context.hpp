#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/engines/onnxruntime/lowering/probe_list.hpp"
#include "core/engines/onnxruntime/lowering/scope.hpp"

namespace aneprof {

// Signals that a known op is used in a way that cannot be lowered. The message is a phrase that is printed
// after the op's type, such as "with a computed axis".
class UnsupportedUse : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Gives access to one op's parameters, and adds ONNX nodes on that op's behalf.
class OpContext : public Emitter {
 public:
  // Lowers a block's ops, with its inputs already defined.
  using BlockLowering = std::function<void(const Block&)>;

  OpContext(const Operation& operation, const std::string& stage, Scope& scope, OnnxBuilder& builder,
            ProbeList& probes, BlockLowering lower_block, bool simulates_float16);

  bool simulates_float16() const { return simulates_float16_; }
  ProbeList& probes() { return probes_; }
  bool has(const std::string& parameter) const { return operation_.inputs.contains(parameter); }
  bool is_constant(const std::string& parameter) const {
    return scope_.is_constant(arguments(parameter).front());
  }
  const ValueType& type(const std::string& parameter) const {
    return scope_.type_of(arguments(parameter).front());
  }
  const Shape& shape(const std::string& parameter) const;
  std::int64_t rank(const std::string& parameter) const { return std::ssize(shape(parameter)); }
  std::size_t output_count() const { return operation_.outputs.size(); }
  const ValueType& output_type() const;
  // Returns the lowered element type of each output.
  std::vector<DataType> result_types() const;
  DataType result_type() const { return lowered_type(output_type().element); }

  // These methods return parameters as tensors of the graph.
  Term input(const std::string& parameter) { return scope_.term_of(arguments(parameter).front(), *this); }
  Term optional_input(const std::string& parameter) { return has(parameter) ? input(parameter) : Term(); }
  std::vector<Term> inputs(const std::string& parameter);
  // Returns the parameter as int64, which ONNX requires for shapes and indices.
  Term indices(const std::string& parameter);

  // These methods read parameters that must be constants. An omitted parameter gives `fallback`.
  Integers integers(const std::string& parameter, Integers fallback = {});
  std::int64_t integer(const std::string& parameter, std::int64_t fallback = 0);
  std::int64_t positive(const std::string& parameter, std::int64_t fallback = 1);
  bool flag(const std::string& parameter, bool fallback = false) {
    return integer(parameter, fallback ? 1 : 0) != 0;
  }
  double number(const std::string& parameter, double fallback = 0);
  // Returns the number as a float, which is the type of an ONNX attribute.
  float real(const std::string& parameter, double fallback = 0) {
    return static_cast<float>(number(parameter, fallback));
  }
  std::string text(const std::string& parameter, const std::string& fallback = "") const;

  // Reads a string, and throws UnsupportedUse unless it is in `known`. The first known value is the default.
  std::string choice(const std::string& parameter, std::initializer_list<std::string_view> known) const;
  // Returns the axis as a non-negative index, checked against the rank of the parameter `of`.
  std::int64_t axis(const std::string& parameter, std::int64_t fallback, const std::string& of = "x");

  std::int64_t axis_from_start(std::int64_t axis, std::int64_t rank) const;
  // Returns whether the parameter is a constant that holds a single infinite float16.
  bool is_infinite_half(const std::string& parameter);
  void require_rank(const std::string& parameter, std::int64_t least, std::int64_t most) const;
  [[noreturn]] void refuse_as_malformed(const std::string& fault) const;

  // Lowers one of the op's blocks inline with these arguments. A block may be lowered more than once.
  std::vector<Term> run_block(std::size_t index, const std::vector<Term>& arguments);
  // Rebinds the variable that the parameter names, so that later ops read `value`.
  void assign(const std::string& parameter, const Term& value);

 private:
  const std::vector<Argument>& arguments(const std::string& parameter) const;
  std::vector<double> numbers(const std::string& parameter);

  const Operation& operation_;
  Scope& scope_;
  ProbeList& probes_;
  BlockLowering lower_block_;
  bool simulates_float16_;
};

}  // namespace aneprof
