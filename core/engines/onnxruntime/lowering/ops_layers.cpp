#include <fmt/format.h>

#include <algorithm>

#include "core/engines/onnxruntime/lowering/ops.hpp"

// The ops that apply trained weights.
namespace aneprof {
namespace {

Integers one_per_spatial_axis(OpContext& op, const std::string& parameter) {
  const std::int64_t axes = op.rank("weight") - 2;
  if (axes < 1) op.refuse_as_malformed("has a weight with no spatial axis");
  Integers values = op.integers(parameter, Integers(axes, 1));
  if (std::ssize(values) != axes || std::ranges::min(values) < 1) {
    op.refuse_as_malformed(fmt::format("needs {} positive {}", axes, parameter));
  }
  return values;
}

// MIL lists each axis's two sides together. ONNX lists all the starts, then all the ends.
Integers starts_then_ends(const Integers& pairs) {
  Integers pads(pairs.size());
  const std::size_t axes = pairs.size() / 2;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    pads[axis] = pairs[2 * axis];
    pads[axes + axis] = pairs[(2 * axis) + 1];
  }
  return pads;
}

// ONNX Runtime's automatic padding refuses dilation, so the amounts are worked out here.
Integers dilated_same_padding(OpContext& op, const Integers& strides, const Integers& dilations,
                              bool extra_at_start) {
  Integers pairs;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    const std::int64_t size = op.shape("x").at(axis + 2);
    const std::int64_t stride = strides[axis];
    if (size == unknown_size && stride != 1)
      throw UnsupportedUse("with dilation, stride and a flexible size");
    const std::int64_t reach = ((op.shape("weight").at(axis + 2) - 1) * dilations[axis]) + 1;
    const std::int64_t last_step = size % stride == 0 ? stride : size % stride;
    const std::int64_t total = std::max<std::int64_t>(reach - last_step, 0);
    pairs.push_back(extra_at_start ? total - (total / 2) : total / 2);
    pairs.push_back(total - pairs.back());
  }
  return starts_then_ends(pairs);
}

Lowered conv(OpContext& op) {
  const Integers strides = one_per_spatial_axis(op, "strides");
  const Integers dilations = one_per_spatial_axis(op, "dilations");
  Attributes attributes{{"strides", strides}, {"dilations", dilations}, {"group", op.integer("groups", 1)}};

  const std::string padding = op.text("pad_type", "valid");
  if (padding == "custom") {
    attributes["pads"] = starts_then_ends(op.integers("pad", Integers(2 * strides.size())));
  } else if (padding == "same" || padding == "same_lower") {
    if (std::ranges::max(dilations) > 1) {
      attributes["pads"] = dilated_same_padding(op, strides, dilations, padding == "same_lower");
    } else {
      attributes["auto_pad"] = padding == "same" ? "SAME_UPPER" : "SAME_LOWER";
    }
  } else if (padding != "valid") {
    throw UnsupportedUse(fmt::format("with pad_type {:?}", padding));
  }

  std::vector<Value> inputs = {op.input("x"), op.input("weight")};
  if (op.has("bias")) inputs.push_back(op.input("bias"));
  return op.node("Conv", inputs, attributes);
}

Lowered linear(OpContext& op) {
  const Value product = op.node("MatMul", {op.input("x"), op.node("Transpose", {op.input("weight")})});
  return op.has("bias") ? op.node("Add", {product, op.input("bias")}) : product;
}

Lowered batch_norm(OpContext& op) {
  constexpr double default_epsilon = 1e-5;
  const Value scale = op.has("gamma") ? op.input("gamma") : op.filled(op.shape("mean"), 1);
  const Value offset = op.has("beta") ? op.input("beta") : op.filled(op.shape("mean"), 0);
  return op.node("BatchNormalization", {op.input("x"), scale, offset, op.input("mean"), op.input("variance")},
                 {{"epsilon", static_cast<float>(op.number("epsilon", default_epsilon))}});
}

}  // namespace

OpTable layer_ops() {
  return {{"batch_norm", batch_norm}, {"conv", conv}, {"linear", linear}};
}

}  // namespace aneprof
