#include <cmath>
#include <limits>
#include <numbers>

#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

Term leaky(OpContext& op) {
  return op.input("x").apply("LeakyRelu", {}, {{"alpha", op.real("alpha", 0.01)}});
}

// Shapes a per-channel parameter so that it broadcasts along the second axis of x.
Term by_channel(OpContext& op, const std::string& parameter) {
  return op.input(parameter).unsqueeze(axes_between(1, op.rank("x") - 1));
}

Lowered clamped_relu(OpContext& op) {
  return leaky(op).apply("Min", {op.scalar(op.number("beta"))});
}

Lowered elu(OpContext& op) {
  return op.input("x").apply("Elu", {}, {{"alpha", op.real("alpha", 1)}});
}

// Each mode matches the node pattern that ONNX Runtime looks for, so that it is fused into a single node.
Lowered gelu(OpContext& op) {
  const Term x = op.input("x");
  const std::string mode = op.choice("mode", {"EXACT", "TANH_APPROXIMATION", "SIGMOID_APPROXIMATION"});
  if (mode == "SIGMOID_APPROXIMATION") return x * (x * 1.702).apply("Sigmoid");
  if (mode == "EXACT") return x * ((x / std::numbers::sqrt2).apply("Erf") + 1) * 0.5;
  const Term cubic = x + (x.apply("Pow", {x.literal(3)}) * 0.044715);
  return (x * 0.5) * ((cubic * std::sqrt(2 / std::numbers::pi)).apply("Tanh") + 1);
}

Lowered linear_activation(OpContext& op) {
  return (op.input("x") * op.number("alpha", 1)) + op.number("beta");
}

Lowered prelu(OpContext& op) {
  return op.input("x").apply("PRelu", {by_channel(op, "alpha")});
}

Lowered relu6(OpContext& op) {
  return op.input("x").clipped(0, 6);
}

Lowered scaled_tanh(OpContext& op) {
  return (op.input("x") * op.number("beta", 1)).apply("Tanh") * op.number("alpha", 1);
}

Lowered sigmoid_hard(OpContext& op) {
  return op.input("x").apply("HardSigmoid", {},
                             {{"alpha", op.real("alpha", 0.2)}, {"beta", op.real("beta", 0.5)}});
}

Lowered silu(OpContext& op) {
  const Term x = op.input("x");
  return x * x.apply("Sigmoid");
}

Lowered softmax(OpContext& op) {
  return op.input("x").apply("Softmax", {}, {{"axis", op.integer("axis", -1)}});
}

Lowered softplus_parametric(OpContext& op) {
  return (op.input("x") * by_channel(op, "beta")).apply("Softplus") * by_channel(op, "alpha");
}

// ONNX's ThresholdedRelu zeroes a value that equals alpha, so the threshold is set just below alpha.
Lowered thresholded_relu(OpContext& op) {
  const float just_below = std::nextafter(op.real("alpha", 1), -std::numeric_limits<float>::infinity());
  return op.input("x").apply("ThresholdedRelu", {}, {{"alpha", just_below}});
}

}  // namespace

OpTable activation_ops() {
  return {{"clamped_relu", clamped_relu},
          {"elu", elu},
          {"gelu", gelu},
          {"leaky_relu", leaky},
          {"linear_activation", linear_activation},
          {"prelu", prelu},
          {"relu6", relu6},
          {"relu", unary("Relu")},
          {"scaled_tanh", scaled_tanh},
          {"sigmoid", unary("Sigmoid")},
          {"sigmoid_hard", sigmoid_hard},
          {"silu", silu},
          {"softmax", softmax},
          {"softplus", unary("Softplus")},
          {"softplus_parametric", softplus_parametric},
          {"softsign", unary("Softsign")},
          {"thresholded_relu", thresholded_relu}};
}

}  // namespace aneprof
