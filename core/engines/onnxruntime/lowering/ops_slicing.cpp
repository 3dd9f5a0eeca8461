#include <fmt/format.h>

#include <limits>

#include "core/engines/onnxruntime/lowering/ops.hpp"

// The ops that cut a tensor down or widen it.
namespace aneprof {
namespace {

constexpr std::int64_t past_the_end = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t before_the_start = std::numeric_limits<std::int64_t>::min();

Integers one_per_axis(OpContext& op, const std::string& parameter, std::int64_t fallback) {
  Integers values = op.integers(parameter, Integers(op.rank("x"), fallback));
  if (std::ssize(values) != op.rank("x"))
    op.refuse_as_malformed(fmt::format("needs a {} for each axis", parameter));
  return values;
}

// The parameter's positions, but `replacements` on the axes that are masked.
Value masked_positions(OpContext& op, const std::string& parameter, const Integers& mask,
                       Integers replacements) {
  if (!op.is_constant(parameter)) {
    const Value condition =
        op.constant(Tensor::of_integers({std::ssize(mask)}, mask).converted_to(DataType::boolean));
    return op.node("Where", {condition, op.list(replacements), op.indices(parameter)});
  }
  const Integers given = one_per_axis(op, parameter, 0);
  for (std::size_t axis = 0; axis < given.size(); ++axis) {
    if (mask[axis] == 0) replacements[axis] = given[axis];
  }
  return op.list(replacements);
}

Lowered slice_by_index(OpContext& op) {
  Integers strides = one_per_axis(op, "stride", 1);
  Integers end_mask = one_per_axis(op, "end_mask", 0);
  const Integers squeeze_mask = one_per_axis(op, "squeeze_mask", 0);
  Integers axes;
  Integers squeezed_axes;
  Integers open_begins;
  Integers open_ends;
  for (std::int64_t axis = 0; axis < std::ssize(strides); ++axis) {
    if (squeeze_mask[axis] != 0) {
      // A stride longer than any axis takes the one element at `begin`, even when that is computed.
      strides[axis] = std::numeric_limits<std::int32_t>::max();
      end_mask[axis] = 1;
      squeezed_axes.push_back(axis);
    }
    axes.push_back(axis);
    open_begins.push_back(strides[axis] > 0 ? 0 : -1);
    open_ends.push_back(strides[axis] > 0 ? past_the_end : before_the_start);
  }
  const Value begins = masked_positions(op, "begin", one_per_axis(op, "begin_mask", 0), open_begins);
  const Value ends = masked_positions(op, "end", end_mask, open_ends);
  const Value slice = op.node("Slice", {op.input("x"), begins, ends, op.list(axes), op.list(strides)});
  return squeezed_axes.empty() ? slice : op.node("Squeeze", {slice, op.list(squeezed_axes)});
}

Lowered pad(OpContext& op) {
  const std::string mode = op.text("mode", "constant");
  if (mode != "constant" && mode != "reflect" && mode != "replicate") {
    throw UnsupportedUse(fmt::format("with mode {:?}", mode));
  }
  // MIL gives both sides of each of the last axes. ONNX wants every axis's start, then every axis's end.
  const std::int64_t given = element_count(op.shape("pad"));
  const std::int64_t rank = op.rank("x");
  if (given % 2 != 0 || given > 2 * rank) op.refuse_as_malformed("needs two amounts for each padded axis");
  const Value pairs =
      op.node("Concat", {op.list(Integers((2 * rank) - given)), op.indices("pad")}, {{"axis", 0}});
  const Value sides = op.node("Transpose", {op.node("Reshape", {pairs, op.list({rank, 2})})});
  const Value amounts = op.node("Reshape", {sides, op.list({-1})});

  const double fill = op.number("constant_val");
  const Value filler = op.constant(Tensor::of_numbers(lowered_type(op.type("x").element), {}, {&fill, 1}));
  return op.node("Pad", {op.input("x"), amounts, filler}, {{"mode", mode == "replicate" ? "edge" : mode}});
}

}  // namespace

OpTable slicing_ops() {
  return {{"pad", pad}, {"slice_by_index", slice_by_index}};
}

}  // namespace aneprof
