#include <algorithm>

#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

// The last axes of x get the int64 `sizes`. ONNX Runtime wants exactly two axes before two or three resized
// ones.
Term resized(OpContext& op, const Term& sizes, std::int64_t axes, Attributes attributes,
             const Term& region = {}) {
  op.require_rank("x", axes, INT32_MAX);
  const Term x = op.input("x").cast(DataType::float32);
  const std::int64_t spatial = std::max<std::int64_t>(axes, 2);
  attributes["axes"] = axes_between(spatial + 2 - axes, spatial + 2);
  if (op.rank("x") == axes + 2 && axes == spatial)
    return x.apply("Resize", {region, Term(), sizes}, attributes);
  const Term images =
      x.reshape(concat({op.list(axes == 1 ? Integers{1, -1, 1} : Integers{1, -1}), x.shape(-axes)}));
  return images.apply("Resize", {region, Term(), sizes}, attributes)
      .reshape(concat({x.shape(0, -axes), sizes}));
}

Attributes placed(const std::string& coordinates, bool is_linear) {
  return {{"mode", is_linear ? "linear" : "nearest"},
          {"coordinate_transformation_mode", coordinates},
          {"nearest_mode", "round_prefer_ceil"}};
}

Term sampled(OpContext& op, const Term& sizes, std::int64_t axes, bool is_linear) {
  const std::string mode = op.choice("sampling_mode", {"DEFAULT", "STRICT_ALIGN_CORNERS", "ALIGN_CORNERS",
                                                       "OFFSET_CORNERS", "UNALIGN_CORNERS"});
  if (mode == "STRICT_ALIGN_CORNERS") return resized(op, sizes, axes, placed("align_corners", is_linear));
  // By default, a nearest neighbour is that of the pixel's centre.
  if (mode == "UNALIGN_CORNERS" || mode == "DEFAULT")
    return resized(op, sizes, axes,
                   placed(mode == "DEFAULT" && is_linear ? "asymmetric" : "half_pixel", is_linear));
  // These two spread the samples over a region, and put a single one in its middle.
  const Term margins =
      sizes.cast(DataType::float32).apply("Reciprocal") * (mode == "OFFSET_CORNERS" ? 0.5 : 0);
  // Rounding could put the last sample just outside, where it would read as zero.
  constexpr double nearly_one = 1 - 3e-7;
  return resized(op, sizes, axes, placed("tf_crop_and_resize", is_linear),
                 concat({margins, (1 - margins) * nearly_one}));
}

Term target_sizes(OpContext& op) {
  return op.list({op.positive("target_size_height"), op.positive("target_size_width")});
}

Lowered resize_bilinear(OpContext& op) {
  return sampled(op, target_sizes(op), 2, true);
}

Lowered resize_nearest_neighbor(OpContext& op) {
  return sampled(op, target_sizes(op), 2, false);
}

// A zero keeps that axis's size.
Lowered resize(OpContext& op) {
  const std::int64_t axes = op.positive("resized_dims");
  if (axes > 3) throw UnsupportedUse("of more than three axes");
  const Term given = op.indices("shape").slice(0, -axes, past_the_end);
  const Term sizes = given.compare("Equal", given.literal(0)).choose(op.input("x").shape(-axes), given);
  return sampled(op, sizes, axes,
                 op.choice("interpolation_mode", {"LINEAR", "NEAREST_NEIGHBOR"}) == "LINEAR");
}

// A fractional factor may have been rounded, so the sizes that the model declares come first.
Term scaled_sizes(OpContext& op) {
  const Shape declared = op.output_type().shape.value_or(Shape());
  if (declared.size() >= 2 && std::min(declared.end()[-2], declared.back()) > 0)
    return op.list({declared.end() - 2, declared.end()});
  const Term factors = op.constant(Tensor::of_floats(
      {2}, std::vector{op.real("scale_factor_height", 1), op.real("scale_factor_width", 1)}));
  return (op.input("x").shape(-2).cast(DataType::float32) * factors).cast(DataType::int64);
}

Lowered upsample_bilinear(OpContext& op) {
  const bool aligns = op.flag("align_corners", true);
  const char* unaligned = op.flag("half_pixel_centers", true) ? "half_pixel" : "asymmetric";
  return resized(op, scaled_sizes(op), 2, placed(aligns ? "align_corners" : unaligned, true));
}

Lowered upsample_nearest_neighbor(OpContext& op) {
  return resized(
      op, scaled_sizes(op), 2,
      {{"mode", "nearest"}, {"coordinate_transformation_mode", "asymmetric"}, {"nearest_mode", "floor"}});
}

}  // namespace

OpTable resizing_ops() {
  return {{"resize", resize},
          {"resize_bilinear", resize_bilinear},
          {"resize_nearest_neighbor", resize_nearest_neighbor},
          {"upsample_bilinear", upsample_bilinear},
          {"upsample_nearest_neighbor", upsample_nearest_neighbor}};
}

}  // namespace aneprof
