#include <algorithm>

#include "core/engines/onnxruntime/lowering/ops.hpp"

// This file lowers the ops that rearrange, join or split tensors.
namespace aneprof {
namespace {

Lowered expand_dims(OpContext& op) {
  return op.input("x").unsqueeze(op.integers("axes"));
}

// MIL ignores a listed axis whose size is not 1, whereas ONNX would fail.
Lowered squeeze(OpContext& op) {
  const Shape& shape = op.shape("x");
  const auto has_one = [&](std::int64_t axis) {
    const std::int64_t size = shape[op.axis_from_start(axis, std::ssize(shape))];
    return size == 1 || (size == unknown_size && op.has("axes"));
  };
  Integers axes = op.integers("axes", axes_between(0, std::ssize(shape)));
  std::erase_if(axes, std::not_fn(has_one));
  return op.input("x").squeeze(axes);
}

// A zero copies a size from x. MIL lines the two shapes up from the right, and ONNX from the left.
Lowered reshape(OpContext& op) {
  const Term x = op.input("x");
  const Term sizes = op.indices("shape");
  const std::int64_t rank = op.shape("shape").empty() ? unknown_size : op.shape("shape").front();
  const bool has_no_zero = op.is_constant("shape") && std::ranges::count(op.integers("shape"), 0) == 0;
  if (has_no_zero || rank == unknown_size || !op.type("x").shape || rank == op.rank("x"))
    return x.apply("Reshape", {sizes});
  const Term sizes_of_x = concat({op.scalar(1, DataType::int64).expand(op.list({rank})), x.shape()})
                              .slice(0, op.rank("x"), past_the_end);
  return x.apply("Reshape", {sizes.compare("Equal", sizes.literal(0)).choose(sizes_of_x, sizes)});
}

Lowered reshape_like(OpContext& op) {
  const std::vector<Term> references = op.inputs("ref_tensors");
  const Integers begins = op.integers("begins");
  const Integers ends = op.integers("ends");
  const Integers is_open = op.integers("end_masks");
  if (begins.size() != references.size() || ends.size() != references.size() ||
      is_open.size() != references.size())
    op.refuse_as_malformed("needs a begin, an end and a mask for each reference");
  std::vector<Term> sizes;
  sizes.reserve(references.size());
  for (std::size_t index = 0; index < references.size(); ++index) {
    sizes.push_back(references[index].shape(begins[index],
                                            is_open[index] != 0 ? std::nullopt : std::optional(ends[index])));
  }
  return op.input("x").reshape(concat(sizes));
}

Lowered flatten2d(OpContext& op) {
  return op.input("x").apply("Flatten", {}, {{"axis", op.integer("axis", 1)}});
}

Lowered transpose(OpContext& op) {
  Integers order = op.integers("perm");
  for (std::int64_t& axis : order) {
    axis = op.axis_from_start(axis, std::ssize(order));
  }
  return op.input("x").transpose(order);
}

std::vector<Term> values_of(OpContext& op, const Integers& new_axes) {
  std::vector<Term> parts = op.inputs("values");
  for (Term& part : parts) {
    part = part.cast(op.result_type()).unsqueeze(new_axes);
  }
  return parts;
}

Lowered stack(OpContext& op) {
  return concat(values_of(op, {op.integer("axis")}), op.integer("axis"));
}

Lowered concatenate(OpContext& op) {
  // A rank-1 result may mix scalars and vectors, so every part is reshaped to a vector first.
  if (op.output_type().shape && op.output_type().shape->size() == 1 && !op.flag("interleave")) {
    std::vector<Term> parts = values_of(op, {});
    std::ranges::transform(parts, parts.begin(), [](const Term& part) { return part.reshape(Integers{-1}); });
    return concat(parts);
  }
  if (!op.flag("interleave")) return concat(values_of(op, {}), op.integer("axis"));
  const std::int64_t axis = op.axis("axis", 0, "values");
  const Term first = op.input("values");
  return concat(values_of(op, {axis + 1}), axis + 1)
      .reshape(concat({first.shape(0, axis), op.list({-1}), first.shape(axis + 1)}));
}

Lowered split(OpContext& op) {
  if (!op.has("split_sizes"))
    return op.input("x").split(static_cast<std::int64_t>(op.output_count()), op.integer("axis"));
  return op.node("Split", {op.input("x"), op.indices("split_sizes")}, {{"axis", op.integer("axis")}},
                 op.result_types());
}

Lowered tile(OpContext& op) {
  return op.input("x").apply("Tile", {op.indices("reps")});
}

Lowered reverse(OpContext& op) {
  return op.input("x").reversed(op.integers("axes", axes_between(0, op.rank("x"))));
}

// The modes DCR and CRD differ in whether a block's elements or the channels are adjacent.
Lowering depth_to_space(const char* size, const char* mode) {
  return [=](OpContext& op) {
    return op.input("x").apply("DepthToSpace", {}, {{"blocksize", op.positive(size)}, {"mode", mode}});
  };
}

Lowered space_to_depth(OpContext& op) {
  return op.input("x").apply("SpaceToDepth", {}, {{"blocksize", op.positive("block_size")}});
}

// [N, C, H, W] becomes [N, C, H / rows, rows, W / columns, columns].
Term in_blocks(OpContext& op, const Term& images, std::int64_t rows, std::int64_t columns) {
  return images.reshape(concat({images.shape(0, 2), images.size(2) / op.list({rows}), op.list({rows}),
                                images.size(3) / op.list({columns}), op.list({columns})}));
}

Lowered pixel_unshuffle(OpContext& op) {
  const std::int64_t factor = op.positive("downscale_factor");
  const Term blocks = in_blocks(op, op.input("x"), factor, factor).transpose({0, 1, 3, 5, 2, 4});
  return blocks.reshape(concat({blocks.size(0), op.list({-1}), blocks.shape(4)}));
}

// Checks that there are two block sizes, and two amounts for each.
std::pair<Integers, Integers> blocks_and_margins(OpContext& op, const std::string& margins) {
  std::pair given(op.integers("block_shape"), op.integers(margins));
  if (given.first.size() != 2 || std::ranges::min(given.first) < 1 || given.second.size() != 4)
    op.refuse_as_malformed("needs two block sizes and four " + margins);
  return given;
}

Lowered space_to_batch(OpContext& op) {
  const auto [block, pad] = blocks_and_margins(op, "paddings");
  const Term padded = op.input("x").apply("Pad", {op.list({0, 0, pad[0], pad[2], 0, 0, pad[1], pad[3]})});
  const Term blocks = in_blocks(op, padded, block[0], block[1]).transpose({3, 5, 0, 1, 2, 4});
  return blocks.reshape(concat({op.list({-1}), blocks.shape(3)}));
}

Lowered batch_to_space(OpContext& op) {
  const auto [block, crop] = blocks_and_margins(op, "crops");
  const Term x = op.input("x");
  const Term blocks =
      x.reshape(concat({op.list({block[0], block[1], -1}), x.shape(1)})).transpose({2, 3, 4, 0, 5, 1});
  const Term whole = blocks.reshape(concat({blocks.shape(0, 2), x.shape(2) * op.list(block)}));
  return whole.apply(
      "Slice", {op.list({crop[0], crop[2]}), whole.shape(2) - op.list({crop[1], crop[3]}), op.list({2, 3})});
}

}  // namespace

OpTable layout_ops() {
  return {{"batch_to_space", batch_to_space},
          {"concat", concatenate},
          {"depth_to_space", depth_to_space("block_size", "DCR")},
          {"expand_dims", expand_dims},
          {"flatten2d", flatten2d},
          {"pixel_shuffle", depth_to_space("upscale_factor", "CRD")},
          {"pixel_unshuffle", pixel_unshuffle},
          {"reshape", reshape},
          {"reshape_like", reshape_like},
          {"reverse", reverse},
          {"space_to_batch", space_to_batch},
          {"space_to_depth", space_to_depth},
          {"split", split},
          {"squeeze", squeeze},
          {"stack", stack},
          {"tile", tile},
          {"transpose", transpose}};
}

}  // namespace aneprof
