#include <algorithm>

#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

Integers one_per_axis(OpContext& op, const std::string& parameter, std::int64_t fallback) {
  Integers values = op.integers(parameter, Integers(op.rank("x"), fallback));
  if (std::ssize(values) != op.rank("x"))
    op.refuse_as_malformed(fmt::format("needs a {} for each axis", parameter));
  return values;
}

// Returns the parameter's positions, with `replacements` substituted on the masked axes.
Term masked_positions(OpContext& op, const std::string& parameter, const Integers& mask,
                      Integers replacements) {
  if (!op.is_constant(parameter)) return op.list(mask).choose(op.list(replacements), op.indices(parameter));
  const Integers given = one_per_axis(op, parameter, 0);
  for (std::size_t axis = 0; axis < given.size(); ++axis) {
    if (mask[axis] == 0) replacements[axis] = given[axis];
  }
  return op.list(replacements);
}

// Describes the range that slice_by_index or slice_update selects on each axis.
struct Selection {
  Term begins;
  Term ends;
  Integers strides;
  Integers squeezed_axes;
};

Selection read_selection(OpContext& op) {
  Selection selection{.strides = one_per_axis(op, "stride", 1)};
  Integers end_mask = one_per_axis(op, "end_mask", 0);
  const Integers squeeze_mask = one_per_axis(op, "squeeze_mask", 0);
  Integers open_begins;
  Integers open_ends;
  for (std::int64_t axis = 0; axis < op.rank("x"); ++axis) {
    if (squeeze_mask[axis] != 0) {
      // A stride longer than any axis takes the one element at `begin`, even when that is computed.
      selection.strides[axis] = INT32_MAX;
      end_mask[axis] = 1;
      selection.squeezed_axes.push_back(axis);
    }
    open_begins.push_back(selection.strides[axis] > 0 ? 0 : -1);
    open_ends.push_back(selection.strides[axis] > 0 ? past_the_end : before_the_start);
  }
  selection.begins = masked_positions(op, "begin", one_per_axis(op, "begin_mask", 0), open_begins);
  selection.ends = masked_positions(op, "end", end_mask, open_ends);
  return selection;
}

Lowered slice_by_index(OpContext& op) {
  const Selection selection = read_selection(op);
  return op.input("x")
      .apply("Slice", {selection.begins, selection.ends, op.list(axes_between(0, op.rank("x"))),
                       op.list(selection.strides)})
      .squeeze(selection.squeezed_axes);
}

// Builds the selected elements' indices into the flattened tensor, one axis at a time.
Lowered slice_update(OpContext& op) {
  const Selection selection = read_selection(op);
  const Term x = op.input("x");
  Term places = op.scalar(0, DataType::int64);
  for (std::int64_t axis = 0; axis < op.rank("x"); ++axis) {
    const Term size = x.size(axis);
    const Term chosen = size.ramp().apply(
        "Slice", {selection.begins.slice(0, axis, axis + 1), selection.ends.slice(0, axis, axis + 1),
                  op.list({0}), op.list({selection.strides[axis]})});
    places = (places.unsqueeze({-1}) * size) + chosen;
  }
  const Term update = op.input("update").cast(x.type()).reshape(Integers{-1});
  return x.reshape(Integers{-1}).apply("ScatterND", {places.reshape({-1, 1}), update}).reshape(x.shape());
}

// A negative size means the rest of the axis.
Lowered slice_by_size(OpContext& op) {
  const Term x = op.input("x");
  const Term given = op.indices("begin");
  const Term sizes = op.indices("size");
  const Term begins = given.compare("Less", given.literal(0)).choose(given + x.shape(), given);
  return x.apply("Slice",
                 {begins, sizes.compare("Less", sizes.literal(0)).choose(x.shape(), begins + sizes)});
}

Lowered crop(OpContext& op) {
  const Integers rows = op.integers("crop_height");
  const Integers columns = op.integers("crop_width");
  if (rows.size() != 2 || columns.size() != 2) op.refuse_as_malformed("needs two amounts for each axis");
  const auto end = [](std::int64_t amount) { return amount == 0 ? past_the_end : -amount; };
  return op.input("x").slice(-2, rows[0], end(rows[1])).slice(-1, columns[0], end(columns[1]));
}

// MIL gives both sides of each of the last axes. ONNX wants every axis's start, then every axis's end.
Lowered pad(OpContext& op) {
  const std::string mode = op.choice("mode", {"constant", "reflect", "replicate"});
  const std::int64_t given = element_count(op.shape("pad"));
  const std::int64_t rank = op.rank("x");
  if (given % 2 != 0 || given > 2 * rank) op.refuse_as_malformed("needs two amounts for each padded axis");
  const Term pairs = concat({op.list(Integers((2 * rank) - given)), op.indices("pad")});
  const Term amounts = pairs.reshape({rank, 2}).transpose({1, 0}).reshape(Integers{-1});
  const Term x = op.input("x");
  return x.apply("Pad", {amounts, x.literal(op.number("constant_val"))},
                 {{"mode", mode == "replicate" ? "edge" : mode}});
}

Lowered sliding_windows(OpContext& op) {
  const Term x = op.input("x");
  const std::int64_t axis = op.axis("axis", 0);
  const Term size = op.list({op.positive("size")});
  const Term stride = op.list({op.positive("stride")});
  const Term starts = (((x.size(axis) - size) / stride) + 1).ramp() * stride;
  return x.gather(starts.unsqueeze({1}) + size.ramp(), axis);
}

}  // namespace

OpTable slicing_ops() {
  return {{"crop", crop},
          {"pad", pad},
          {"slice_by_index", slice_by_index},
          {"slice_by_size", slice_by_size},
          {"slice_update", slice_update},
          {"sliding_windows", sliding_windows}};
}

}  // namespace aneprof
