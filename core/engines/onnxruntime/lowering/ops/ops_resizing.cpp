#include <algorithm>

#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

// Resizes the last `axes` axes of x to the int64 `sizes`. ONNX Runtime requires exactly two leading axes,
// followed by two or three resized axes.
Term resized(OpContext& op, const Term& sizes, std::int64_t axes, const Attributes& attributes) {
  op.require_rank("x", axes, INT32_MAX);
  const Term x = op.input("x").cast(DataType::float32);
  const std::int64_t kept_axes = axes == 1 ? 3 : 2;
  const auto resize_images = [&](const Term& images) {
    return images.apply("Resize", {Term(), Term(), concat({images.shape(0, kept_axes), sizes})}, attributes);
  };
  if (op.rank("x") == axes + kept_axes) return resize_images(x);
  const Term images =
      x.reshape(concat({op.list(axes == 1 ? Integers{1, -1, 1} : Integers{1, -1}), x.shape(-axes)}));
  return resize_images(images).reshape(concat({x.shape(0, -axes), sizes}));
}

Attributes placed(const std::string& coordinates, bool is_linear) {
  return {{"mode", is_linear ? "linear" : "nearest"},
          {"coordinate_transformation_mode", coordinates},
          {"nearest_mode", "round_prefer_ceil"}};
}

// Implements ALIGN_CORNERS and OFFSET_CORNERS, which ONNX lacks. Its region of interest is ignored on an axis
// that keeps its size. The samples lie between the outer pixels' centres, and a single sample lies in the
// middle. `axis` counts from the end.
Term spread_along(const Term& x, std::int64_t axis, const Term& size, bool is_offset, bool is_linear) {
  const Term count = size.cast(DataType::float32);
  const Term last = x.size(axis).cast(DataType::float32) - 1;
  const Term steps = count.ramp();
  const Term positions = is_offset ? (steps + 0.5) * last / count
                                   : (steps + (1 - (count / 2)).at_least(0)) * last / (count - 1).at_least(1);
  const auto pixels_at = [&](const Term& places) {
    return x.gather(places.apply("Min", {last}).cast(DataType::int64), axis);
  };
  if (!is_linear) return pixels_at(positions + 0.5);
  const Term weights = (positions - positions.apply("Floor")).unsqueeze(axes_between(1, -axis));
  return (pixels_at(positions) * (1 - weights)) + (pixels_at(positions + 1) * weights);
}

Term sampled(OpContext& op, const Term& sizes, std::int64_t axes, bool is_linear) {
  const std::string mode = op.choice("sampling_mode", {"DEFAULT", "STRICT_ALIGN_CORNERS", "ALIGN_CORNERS",
                                                       "OFFSET_CORNERS", "UNALIGN_CORNERS"});
  if (mode == "STRICT_ALIGN_CORNERS") return resized(op, sizes, axes, placed("align_corners", is_linear));
  // In DEFAULT mode, the nearest neighbour is measured from the pixel's centre.
  if (mode == "UNALIGN_CORNERS" || mode == "DEFAULT")
    return resized(op, sizes, axes,
                   placed(mode == "DEFAULT" && is_linear ? "asymmetric" : "half_pixel", is_linear));
  op.require_rank("x", axes, INT32_MAX);
  Term x = op.input("x").cast(DataType::float32);
  for (std::int64_t axis = -axes; axis < 0; ++axis) {
    x = spread_along(x, axis, sizes.slice(0, axes + axis, axes + axis + 1), mode == "OFFSET_CORNERS",
                     is_linear);
  }
  return x;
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

// A zero in `shape` keeps that axis's size.
Lowered resize(OpContext& op) {
  const std::int64_t axes = op.positive("resized_dims");
  if (axes > 3) throw UnsupportedUse("of more than three axes");
  const Term given = op.indices("shape").slice(0, -axes, past_the_end);
  const Term sizes = given.compare("Equal", given.literal(0)).choose(op.input("x").shape(-axes), given);
  return sampled(op, sizes, axes,
                 op.choice("interpolation_mode", {"LINEAR", "NEAREST_NEIGHBOR"}) == "LINEAR");
}

// Prefers the output sizes that the model declares, because a fractional factor may have been rounded.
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
