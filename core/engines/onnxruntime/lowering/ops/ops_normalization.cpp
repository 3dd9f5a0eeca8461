#include <algorithm>

#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

constexpr double usual_epsilon = 1e-5;

Term given_or_filled(OpContext& op, const std::string& parameter, double filling, const Term& shape) {
  return op.has(parameter) ? op.input(parameter) : op.scalar(filling).expand(shape);
}

// Returns x's sizes from `first` to `end`. Known sizes become a constant, so the runtime can fuse the node.
Term sizes_of_x(OpContext& op, std::int64_t first, std::int64_t end) {
  const Integers known(op.shape("x").begin() + first, op.shape("x").begin() + end);
  return std::ranges::count(known, unknown_size) == 0 ? op.list(known) : op.input("x").shape(first, end);
}

Lowered batch_norm(OpContext& op) {
  const Term channels = op.list(op.shape("mean"));
  return op.input("x").apply(
      "BatchNormalization",
      {given_or_filled(op, "gamma", 1, channels), given_or_filled(op, "beta", 0, channels), op.input("mean"),
       op.input("variance")},
      {{"epsilon", op.real("epsilon", usual_epsilon)}});
}

Lowered instance_norm(OpContext& op) {
  op.require_rank("x", 3, 5);
  const Term channels = sizes_of_x(op, 1, 2);
  return op.input("x").apply(
      "InstanceNormalization",
      {given_or_filled(op, "gamma", 1, channels), given_or_filled(op, "beta", 0, channels)},
      {{"epsilon", op.real("epsilon", usual_epsilon)}});
}

Lowered layer_norm(OpContext& op) {
  const std::int64_t rank = op.rank("x");
  Integers axes = op.integers("axes", axes_between(0, rank));
  for (std::int64_t& axis : axes) {
    axis = op.axis_from_start(axis, rank);
  }
  if (axes.empty()) op.refuse_as_malformed("has no axes");
  std::ranges::sort(axes);
  const Term x = op.input("x");
  if (axes == axes_between(axes.front(), rank)) {
    return x.apply(
        "LayerNormalization",
        {given_or_filled(op, "gamma", 1, sizes_of_x(op, axes.front(), rank)), op.optional_input("beta")},
        {{"axis", axes.front()}, {"epsilon", op.real("epsilon", usual_epsilon)}});
  }

  const Term centred = x - x.reduce("ReduceMean", axes, true);
  const Term variance = (centred * centred).reduce("ReduceMean", axes, true);
  Term result = centred / (variance + op.number("epsilon", usual_epsilon)).apply("Sqrt");
  Integers other_axes = axes_between(0, rank);
  std::erase_if(other_axes, [&](std::int64_t axis) { return std::ranges::binary_search(axes, axis); });
  if (op.has("gamma")) result = result * op.input("gamma").unsqueeze(other_axes);
  return op.has("beta") ? result + op.input("beta").unsqueeze(other_axes) : result;
}

Lowered l2_norm(OpContext& op) {
  const Term x = op.input("x");
  return x / (x.reduce("ReduceSumSquare", {-3, -2, -1}, true) + op.number("epsilon", 1e-6)).apply("Sqrt");
}

// ONNX Runtime's LRN takes only odd sizes, so the channels are pooled as if they were rows.
Lowered local_response_norm(OpContext& op) {
  const Term x = op.input("x");
  const std::int64_t size = op.positive("size");
  const Term rows = (x * x).reshape({0, 0, -1}).unsqueeze({1});
  const Term padded = rows.apply("Pad", {op.list({0, 0, size / 2, 0, 0, 0, (size - 1) / 2, 0})});
  const Term means = padded.apply("AveragePool", {}, {{"kernel_shape", Integers{size, 1}}});
  const Term base = (means.reshape(x.shape()) * op.number("alpha", 1e-4)) + op.number("k", 1);
  return x / base.apply("Pow", {op.scalar(op.number("beta", 0.75))});
}

}  // namespace

OpTable normalization_ops() {
  return {{"batch_norm", batch_norm},
          {"instance_norm", instance_norm},
          {"l2_norm", l2_norm},
          {"layer_norm", layer_norm},
          {"local_response_norm", local_response_norm}};
}

}  // namespace aneprof
