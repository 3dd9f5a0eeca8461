#include <algorithm>

#include "core/engines/onnxruntime/lowering/ops.hpp"

// This file lowers the ops that read an image at computed positions.
namespace aneprof {
namespace {

constexpr DataType real = DataType::float32;

// ONNX's grids run from -1 to 1: between the outer pixels' centres if aligned, and else between their edges.
Term to_grid(const Term& pixels, const Term& extent, bool aligned) {
  return (aligned ? pixels * 2 / (extent - 1).at_least(1) : ((pixels * 2) + 1) / extent) - 1;
}

Term from_grid(const Term& grid, const Term& extent, bool aligned) {
  return aligned ? (grid + 1) * (extent - 1) / 2 : (((grid + 1) * extent) - 1) / 2;
}

// Returns the images' width and height, in the order that a grid uses.
Term extent_of(const Term& images) {
  return images.shape(2).reversed({0}).cast(real);
}

Term sample_grid(const Term& images, const Term& grid, bool aligned, const std::string& mode,
                 const std::string& padding) {
  return images.apply("GridSample", {grid},
                      {{"mode", mode}, {"padding_mode", padding}, {"align_corners", aligned ? 1 : 0}});
}

Term resample_at(OpContext& op, const Term& coordinates) {
  const Term x = op.input("x");
  const std::string mode = op.choice("sampling_mode", {"bilinear", "nearest"});
  const std::string padding = op.choice("padding_mode", {"constant", "border", "reflection", "symmetric"});
  const std::string units = op.choice(
      "coordinates_mode", {"unnormalized", "normalized_minus_one_to_one", "normalized_zero_to_one"});
  const bool is_aligned = op.flag("align_corners");
  // A grid is mirrored about its own ends, so its alignment distinguishes `reflection` from `symmetric`.
  const bool mirrors = padding == "reflection" || padding == "symmetric";
  const bool aligns = mirrors ? padding == "reflection" : is_aligned && units != "unnormalized";

  Term grid = units == "normalized_zero_to_one" ? (coordinates * 2) - 1 : coordinates;
  if (units == "unnormalized") {
    grid = to_grid(grid, extent_of(x), aligns);
  } else if (aligns != is_aligned) {
    grid = to_grid(from_grid(grid, extent_of(x), is_aligned), extent_of(x), aligns);
  }
  if (mode == "nearest") {
    // Core ML rounds a half away from zero, whereas ONNX rounds it to the even pixel.
    const Term pixels = from_grid(grid, extent_of(x), aligns);
    grid = to_grid(pixels.apply("Sign") * (pixels.apply("Abs") + 0.5).apply("Floor"), extent_of(x), aligns);
  }
  if (padding != "constant") return sample_grid(x, grid, aligns, mode, mirrors ? "reflection" : "border");
  const double outside = op.number("padding_value");
  return outside == 0 ? sample_grid(x, grid, aligns, mode, "zeros")
                      : sample_grid(x - outside, grid, aligns, mode, "zeros") + outside;
}

Lowered resample(OpContext& op) {
  return resample_at(op, op.input("coordinates").cast(real));
}

Lowered affine(OpContext& op) {
  const auto positions = [&](const std::string& size) {
    const Term count = op.list({op.positive(size)});
    return to_grid(count.ramp().cast(real), count.cast(real), op.flag("align_corners"));
  };
  const Term matrices = op.input("transform_matrix").reshape({-1, 1, 1, 2, 3});
  const std::vector<Term> factors =
      matrices.expand(concat({op.input("x").size(0), op.list({1, 1, 2, 3})})).split(3, -1);
  const Term coordinates = (factors[0] * positions("output_width").unsqueeze({1, 2})) +
                           (factors[1] * positions("output_height").unsqueeze({1, 2, 3})) + factors[2];
  return resample_at(op, coordinates.squeeze({-1}));
}

// Returns [boxes, count] pixel positions between `start` and `end`, which are both [boxes, 1].
Term positions_between(OpContext& op, const Term& start, const Term& end, std::int64_t count) {
  const std::string mode = op.choice("sampling_mode", {"DEFAULT", "STRICT_ALIGN_CORNERS", "ALIGN_CORNERS",
                                                       "OFFSET_CORNERS", "UNALIGN_CORNERS"});
  const Term steps = op.list({count}).ramp().cast(real);
  const Term span = end - start;
  const auto parts = static_cast<double>(count);
  if (mode == "OFFSET_CORNERS") return start + ((steps + 0.5) * span.at_least(1) / parts);
  if (mode == "ALIGN_CORNERS" && count == 1) return start + (span / 2);
  if (mode.ends_with("_ALIGN_CORNERS") || mode == "ALIGN_CORNERS")
    return start + (steps * span / std::max(parts - 1, 1.0));
  const Term offsets =
      mode == "DEFAULT" ? steps * (span + 1) / parts : ((steps + 0.5) * (span + 1) / parts) - 0.5;
  return start + offsets.at_least(0).apply("Min", {span});
}

// Crops each box from the image at the matching index. `boxes` has the shape [boxes, 4].
Term crops_of(OpContext& op, const Term& image_indices, const Term& boxes) {
  const std::string layout = op.choice(
      "box_coordinate_mode",
      {"CORNERS_HEIGHT_FIRST", "CORNERS_WIDTH_FIRST", "CENTER_SIZE_HEIGHT_FIRST", "CENTER_SIZE_WIDTH_FIRST"});
  const Term x = op.input("x");
  const std::vector<Term> fields = (boxes.cast(real) * op.number("spatial_scale", 1)).split(4, 1);
  const auto along_axis = [&](std::int64_t axis, const std::string& target) {
    const std::size_t field = layout.ends_with("HEIGHT_FIRST") == (axis == 2) ? 0 : 1;
    const Term extent = x.size(axis).cast(real);
    const Term scale = op.flag("normalized_coordinates") ? extent - 1 : extent.literal(1);
    const Term first = fields[field] * scale;
    const Term second = fields[field + 2] * scale;
    const bool has_corners = layout.starts_with("CORNERS");
    const Term positions = positions_between(op, has_corners ? first : first - (second / 2),
                                             has_corners ? second : first + (second / 2), op.positive(target))
                               .unsqueeze({axis == 2 ? 2 : 1});
    // The margin of 1e-3 allows for rounding errors.
    const Term is_inside =
        (positions - ((extent - 1) / 2)).apply("Abs").compare("LessOrEqual", ((extent - 1) / 2) + 1e-3);
    return std::pair(to_grid(positions, extent, false), is_inside);
  };
  const auto [rows, rows_inside] = along_axis(2, "target_height");
  const auto [columns, columns_inside] = along_axis(3, "target_width");
  const Term is_inside = rows_inside.apply("And", {columns_inside});
  const Term grid = concat(
      {columns.expand(is_inside.shape()).unsqueeze({3}), rows.expand(is_inside.shape()).unsqueeze({3})}, 3);
  return is_inside.unsqueeze({1}).choose(
      sample_grid(x.gather(image_indices), grid, false, "bilinear", "border"),
      op.scalar(op.number("pad_value")));
}

// Before iOS 17, a box may start with its image's index. A box without an index is cropped from every image.
Lowered crop_resize(OpContext& op) {
  if (op.has("boxes"))
    return crops_of(op, op.has("box_indices") ? op.indices("box_indices") : op.input("boxes").size(0).ramp(),
                    op.input("boxes"));
  op.require_rank("roi", 5, 5);
  const Term boxes = op.input("roi").reshape({0, -1});
  if (op.shape("roi")[2] == 5)
    return crops_of(op, boxes.slice(1, 0, 1).squeeze({1}).cast(DataType::int64), boxes.slice(1, 1, 5))
        .unsqueeze({1});
  const Term pairs = concat({boxes.size(0), op.input("x").size(0)});
  const Term each_box = boxes.unsqueeze({1}).expand(concat({pairs, op.list({4})})).reshape({-1, 4});
  const Term crops = crops_of(op, op.input("x").size(0).ramp().expand(pairs).reshape(Integers{-1}), each_box);
  return crops.reshape(concat({pairs, crops.shape(1)}));
}

}  // namespace

OpTable sampling_ops() {
  return {{"affine", affine}, {"crop_resize", crop_resize}, {"resample", resample}};
}

}  // namespace aneprof
