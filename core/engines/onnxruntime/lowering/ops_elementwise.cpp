#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

Lowering unary(const char* type) {
  return [type](OpContext& op) { return op.node(type, {op.input("x")}); };
}

Lowering binary(const char* type) {
  return [type](OpContext& op) { return op.node(type, {op.input("x"), op.input("y")}); };
}

Lowered identity(OpContext& op) {
  return op.input("x");
}

// A cast between floating types is dropped, which is what makes the lowered model an fp32 reference.
Lowered cast(OpContext& op) {
  const DataType target = lowered_type(op.output_type().element);
  if (target == lowered_type(op.type("x").element)) return op.input("x");
  return op.node("Cast", {op.input("x")}, {{"to", facts_of(target).onnx_code}});
}

Lowered clip(OpContext& op) {
  return op.node("Clip",
                 {op.input("x"), op.filled({}, op.number("alpha")), op.filled({}, op.number("beta"))});
}

Lowered logarithm(OpContext& op) {
  constexpr double default_epsilon = 1e-45;
  const Value epsilon = op.filled({}, op.number("epsilon", default_epsilon));
  return op.node("Log", {op.node("Add", {op.input("x"), epsilon})});
}

}  // namespace

OpTable elementwise_ops() {
  return {
      {"abs", unary("Abs")},   {"add", binary("Add")},        {"cast", cast},
      {"clip", clip},          {"exp", unary("Exp")},         {"identity", identity},
      {"log", logarithm},      {"maximum", binary("Max")},    {"minimum", binary("Min")},
      {"mul", binary("Mul")},  {"pow", binary("Pow")},        {"real_div", binary("Div")},
      {"relu", unary("Relu")}, {"sigmoid", unary("Sigmoid")}, {"sqrt", unary("Sqrt")},
      {"sub", binary("Sub")},  {"tanh", unary("Tanh")},
  };
}

}  // namespace aneprof
