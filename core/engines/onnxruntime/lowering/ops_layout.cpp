#include <numeric>

#include "core/engines/onnxruntime/lowering/ops.hpp"

// The ops that rearrange or join tensors and keep every element.
namespace aneprof {
namespace {

Lowered expand_dims(OpContext& op) {
  return op.node("Unsqueeze", {op.input("x"), op.indices("axes")});
}

// MIL passes over a listed axis whose size is not 1, where ONNX would fail.
Lowered squeeze(OpContext& op) {
  const Shape& shape = op.shape("x");
  const auto has_one = [&](std::int64_t axis) {
    const std::int64_t size = shape[op.axis_from_start(axis, std::ssize(shape))];
    return size == 1 || (size == unknown_size && op.has("axes"));
  };
  Integers every_axis(shape.size());
  std::iota(every_axis.begin(), every_axis.end(), 0);
  Integers axes = op.integers("axes", every_axis);
  std::erase_if(axes, std::not_fn(has_one));
  return axes.empty() ? op.input("x") : op.node("Squeeze", {op.input("x"), op.list(axes)});
}

// A zero copies a size from x. MIL lines the two shapes up from the right, and ONNX from the left.
Lowered reshape(OpContext& op) {
  if (!op.is_constant("shape")) return op.node("Reshape", {op.input("x"), op.indices("shape")});
  Integers sizes = op.integers("shape");
  for (std::int64_t axis = 0; axis < std::ssize(sizes); ++axis) {
    if (sizes[axis] != 0 || std::ssize(sizes) == op.rank("x")) continue;
    const std::int64_t source_axis = axis + op.rank("x") - std::ssize(sizes);
    sizes[axis] = source_axis < 0 ? 1 : op.shape("x")[source_axis];
    if (sizes[axis] == unknown_size) throw UnsupportedUse("that copies a flexible size to another rank");
  }
  return op.node("Reshape", {op.input("x"), op.list(sizes)});
}

Lowered transpose(OpContext& op) {
  Integers order = op.integers("perm");
  for (std::int64_t& axis : order) {
    axis = op.axis_from_start(axis, std::ssize(order));
  }
  return op.node("Transpose", {op.input("x")}, {{"perm", order}});
}

Value stack_values(OpContext& op, std::int64_t axis) {
  std::vector<Value> parts = op.inputs("values");
  const Value new_axis = op.list({axis});
  for (Value& part : parts) {
    part = op.node("Unsqueeze", {part, new_axis});
  }
  return op.node("Concat", parts, {{"axis", axis}});
}

Lowered stack(OpContext& op) {
  return stack_values(op, op.integer("axis"));
}

Lowered concat(OpContext& op) {
  // Scalars join into a vector.
  if (op.rank("values") == 0) return stack_values(op, 0);
  const std::int64_t axis = op.axis_from_start(op.integer("axis"), op.rank("values"));
  if (!op.flag("interleave")) return op.node("Concat", op.inputs("values"), {{"axis", axis}});

  const Value first = op.input("values");
  const Value merged_shape = op.node("Concat",
                                     {op.node("Shape", {first}, {{"end", axis}}), op.list({-1}),
                                      op.node("Shape", {first}, {{"start", axis + 1}})},
                                     {{"axis", 0}});
  return op.node("Reshape", {stack_values(op, axis + 1), merged_shape});
}

}  // namespace

OpTable layout_ops() {
  return {{"concat", concat}, {"expand_dims", expand_dims}, {"reshape", reshape}, {"squeeze", squeeze},
          {"stack", stack},   {"transpose", transpose}};
}

}  // namespace aneprof
