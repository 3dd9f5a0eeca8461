#include <limits>

#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

// Rounding leaves an integer as it is.
Lowering rounding(const char* name) {
  return [name](OpContext& op) {
    return is_floating(op.result_type()) ? op.input("x").apply(name) : op.input("x");
  };
}

Term left(OpContext& op) {
  return op.input("x").cast(op.result_type());
}

Term right(OpContext& op) {
  return op.input("y").cast(op.result_type());
}

Lowering binary(const char* name) {
  return [name](OpContext& op) { return left(op).apply(name, {right(op)}); };
}

// coremltools turns float32's largest number, by which attention masks are multiplied, into an infinite
// float16. Zero times that is NaN, which a run in float32 should not inherit.
Term multiplicand(OpContext& op, const std::string& parameter) {
  Term given = op.input(parameter).cast(op.result_type());
  if (op.simulates_float16() || !op.is_infinite_half(parameter)) return given;
  return given.clipped(std::numeric_limits<float>::lowest(), std::numeric_limits<float>::max());
}

Lowered multiply(OpContext& op) {
  return multiplicand(op, "x") * multiplicand(op, "y");
}

Term compare(OpContext& op, const char* name) {
  const Term x = op.input("x");
  return x.compare(name, op.input("y").cast(x.type()));
}

Lowering comparison(const char* name) {
  return [name](OpContext& op) { return compare(op, name); };
}

Lowered not_equal(OpContext& op) {
  return compare(op, "Equal").apply("Not");
}

// The remainder has the sign of the divisor, as in Python. For floats, ONNX has only C's fmod.
Term remainder(const Term& x, const Term& y) {
  if (!is_floating(x.type())) return x.apply("Mod", {y});
  const Term truncated = x.apply("Mod", {y}, {{"fmod", 1}});
  return (truncated.apply("Sign") * y).compare("Less", x.literal(0)).choose(truncated + y, truncated);
}

Lowered mod(OpContext& op) {
  return remainder(left(op), right(op));
}

Lowered floor_div(OpContext& op) {
  const Term x = left(op);
  const Term y = right(op);
  return is_floating(x.type()) ? (x / y).apply("Floor") : (x - remainder(x, y)) / y;
}

Lowered identity(OpContext& op) {
  return op.input("x");
}

// A cast between floating types is dropped, which is what makes the lowered model an fp32 reference.
Lowered cast(OpContext& op) {
  const DataType target = op.output_type().element;
  const Term x = op.input("x").cast(op.result_type());
  const bool is_narrow =
      x.type() == DataType::int32 && facts_of(target).bits >= 8 && facts_of(target).bits < 32;
  return is_narrow ? x.cast(target).cast(DataType::int32) : x;
}

Lowered clip(OpContext& op) {
  return op.input("x").clipped(op.number("alpha"), op.number("beta"));
}

Lowered threshold(OpContext& op) {
  return op.input("x").at_least(op.number("alpha"));
}

Lowered square(OpContext& op) {
  const Term x = op.input("x");
  return x * x;
}

Lowered power_of_two(OpContext& op) {
  return op.scalar(2).apply("Pow", {op.input("x").cast(DataType::float32)});
}

Lowered logarithm(OpContext& op) {
  return (op.input("x") + op.number("epsilon", 1e-45)).apply("Log");
}

Lowered inverse(OpContext& op) {
  return (op.input("x") + op.number("epsilon", 1e-4)).apply("Reciprocal");
}

Lowered rsqrt(OpContext& op) {
  return (op.input("x") + op.number("epsilon", 1e-12)).apply("Sqrt").apply("Reciprocal");
}

Lowered select(OpContext& op) {
  return op.input("cond").choose(op.input("a"), op.input("b"));
}

}  // namespace

OpTable elementwise_ops() {
  return {{"abs", unary("Abs")},
          {"acos", unary("Acos")},
          {"add", binary("Add")},
          {"asin", unary("Asin")},
          {"atan", unary("Atan")},
          {"atanh", unary("Atanh")},
          {"cast", cast},
          {"ceil", rounding("Ceil")},
          {"clip", clip},
          {"cos", unary("Cos")},
          {"cosh", unary("Cosh")},
          {"equal", comparison("Equal")},
          {"erf", unary("Erf")},
          {"exp2", power_of_two},
          {"exp", unary("Exp")},
          {"floor", rounding("Floor")},
          {"floor_div", floor_div},
          {"greater", comparison("Greater")},
          {"greater_equal", comparison("GreaterOrEqual")},
          {"identity", identity},
          {"inverse", inverse},
          {"less", comparison("Less")},
          {"less_equal", comparison("LessOrEqual")},
          {"log", logarithm},
          {"logical_and", binary("And")},
          {"logical_not", unary("Not")},
          {"logical_or", binary("Or")},
          {"logical_xor", binary("Xor")},
          {"maximum", binary("Max")},
          {"minimum", binary("Min")},
          {"mod", mod},
          {"mul", multiply},
          {"not_equal", not_equal},
          {"pow", binary("Pow")},
          {"real_div", binary("Div")},
          {"round", rounding("Round")},
          {"rsqrt", rsqrt},
          {"select", select},
          {"sign", unary("Sign")},
          {"sin", unary("Sin")},
          {"sinh", unary("Sinh")},
          {"sqrt", unary("Sqrt")},
          {"square", square},
          {"sub", binary("Sub")},
          {"tan", unary("Tan")},
          {"tanh", unary("Tanh")},
          {"threshold", threshold}};
}

}  // namespace aneprof
