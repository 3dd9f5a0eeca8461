#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/model/dataflow/shape_rules.hpp"

namespace aneprof {
namespace {

ResultShapes shape_of_input(const Node& node) {
  return {shape_of(node.in("input"))};
}

ResultShapes shape_of_data(const Node& node) {
  return {shape_of(node.in("data"))};
}

std::int64_t size_from_number(double value) {
  return value >= 0 && value <= INT32_MAX ? static_cast<std::int64_t>(value) : unknown_size;
}

// A vector of sizes may be known in part.
std::vector<double> sizes_in(const Flow& flow) {
  constexpr std::int64_t most_axes = 32;
  std::vector<double> values = flow.numbers();
  if (!values.empty()) return values;
  if (flow.rank() != 1 || flow.size(0) < 0 || flow.size(0) > most_axes) throw ShapeUnknown();
  values.assign(flow.size(0), NAN);
  return values;
}

ResultShapes filled_shape(const Node& node) {
  Shape shape;
  std::ranges::transform(sizes_in(node.in("shape")), std::back_inserter(shape), size_from_number);
  return {shape};
}

ResultShapes range_shape(const Node& node) {
  const auto value = [&](std::string_view parameter) { return node.in(parameter).number().value_or(NAN); };
  // The count of a range of fractions depends on rounding.
  if (is_floating(node.out().type())) throw ShapeUnknown();
  return {{size_from_number(std::ceil((value("end") - value("start")) / value("step")))}};
}

ResultShapes reshaped_shape(const Node& node) {
  const Shape before = shape_of(node.in("x"));
  const std::vector<double> wanted = sizes_in(node.in("shape"));
  Shape shape;
  std::optional<std::size_t> free_axis;
  for (const double size : wanted) {
    if (size == -1 && free_axis) throw ShapeMismatch("leaves two sizes open with -1");
    if (size == -1) free_axis = shape.size();
    // A zero keeps a size of the input, but which one depends on the opset if the rank changes.
    if (size == 0) {
      shape.push_back(wanted.size() == before.size() ? before[shape.size()] : unknown_size);
    } else {
      shape.push_back(size == -1 ? 1 : size_from_number(size));
    }
  }
  const std::int64_t total = product_of(before);
  const std::int64_t placed = product_of(shape);
  const bool are_known = total >= 0 && placed > 0;
  if (are_known && (free_axis ? total % placed != 0 : total != placed))
    throw ShapeMismatch(fmt::format("cannot reshape {} to {}", before, wanted));
  if (free_axis) shape[*free_axis] = are_known ? total / placed : unknown_size;
  return {shape};
}

ResultShapes transposed_shape(const Node& node) {
  const Shape before = shape_of(node.in("x"));
  const Shape order = required_integers(node.in("perm"));
  std::set<std::size_t> axes;
  Shape shape;
  for (const std::int64_t axis : order) {
    shape.push_back(before[*axes.insert(axis_in(axis, before.size())).first]);
  }
  if (axes.size() != before.size() || order.size() != before.size())
    throw ShapeMismatch(fmt::format("has the order {} for {} axes", order, before.size()));
  return {shape};
}

ResultShapes expanded_shape(const Node& node) {
  Shape shape = shape_of(node.in("x"));
  const Shape added = required_integers(node.in("axes"));
  std::set<std::size_t> axes;
  for (const std::int64_t axis : added) {
    if (!axes.insert(axis_in(axis, shape.size() + added.size())).second) throw ShapeUnknown();
  }
  for (const std::size_t axis : axes) {
    shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(axis), 1);
  }
  return {shape};
}

ResultShapes squeezed_shape(const Node& node) {
  const Shape before = shape_of(node.in("x"));
  if (!node.has("axes") && node.in("x").is_flexible()) throw ShapeUnknown();
  std::set<std::size_t> axes;
  if (node.has("axes")) {
    for (const std::int64_t axis : required_integers(node.in("axes"))) {
      axes.insert(axis_in(axis, before.size()));
    }
  }
  Shape shape;
  for (std::size_t axis = 0; axis < before.size(); ++axis) {
    const bool is_dropped = node.has("axes") ? axes.contains(axis) : before[axis] == 1;
    // Some systems leave a longer axis alone, and others refuse it.
    if (is_dropped && before[axis] > 1) throw ShapeUnknown();
    if (!is_dropped) shape.push_back(before[axis]);
  }
  return {shape};
}

// Returns the shape that all values share, and the sum of their sizes along the axis in which they may
// differ.
Shape joined_shape(const Node& node, std::optional<std::int64_t> along) {
  const std::vector<const Flow*> values = node.all("values");
  Shape shape = shape_of(*values.at(0));
  if (shape.empty() && along) throw ShapeUnknown();
  const std::size_t joined = along ? axis_in(*along, shape.size()) : shape.size();
  for (const Flow* value : std::span(values).subspan(1)) {
    const Shape other = shape_of(*value);
    require_equal_sizes(std::ssize(shape), std::ssize(other), "values with ranks");
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (axis != joined) require_equal_sizes(shape[axis], other[axis], "values with sizes");
      shape[axis] = axis == joined ? size_plus(shape[axis], other[axis]) : std::max(shape[axis], other[axis]);
    }
  }
  return shape;
}

ResultShapes concat_shape(const Node& node) {
  return {joined_shape(node, required_integers(node.in("axis")).at(0))};
}

ResultShapes stacked_shape(const Node& node) {
  Shape shape = joined_shape(node, std::nullopt);
  const std::size_t axis = axis_in(required_integers(node.in("axis")).at(0), shape.size() + 1);
  shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(axis), std::ssize(node.all("values")));
  return {shape};
}

ResultShapes split_shapes(const Node& node) {
  const Shape shape = shape_of(node.in("x"));
  const std::size_t axis = axis_in(required_integers(node.in("axis")).at(0), shape.size());
  const std::int64_t count = std::max<std::int64_t>(std::ssize(node.outputs), 1);
  const Shape sizes = node.has("split_sizes")
                          ? required_integers(node.in("split_sizes"))
                          : Shape(count, shape[axis] < 0 ? unknown_size : shape[axis] / count);
  ResultShapes parts;
  std::int64_t total = 0;
  for (const std::int64_t size : sizes) {
    parts.emplace_back(shape)[axis] = size;
    total = size_plus(size, total);
  }
  require_equal_sizes(shape[axis], total, "an input and parts with total sizes");
  return parts;
}

ResultShapes tiled_shape(const Node& node) {
  Shape shape = shape_of(node.in("x"));
  const std::vector<double> repeats = sizes_in(node.in("reps"));
  require_equal_sizes(std::ssize(shape), std::ssize(repeats), "a rank and a count of `reps`");
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = size_times(shape[axis], size_from_number(repeats[axis]));
  }
  return {shape};
}

ResultShapes padded_shape(const Node& node) {
  Shape shape = shape_of(node.in("x"));
  const std::vector<double> amounts = sizes_in(node.in("pad"));
  if (amounts.size() % 2 != 0 || amounts.size() > 2 * shape.size())
    throw ShapeMismatch(fmt::format("has {} amounts of padding for {} axes", amounts.size(), shape.size()));
  for (std::size_t index = 0; index < amounts.size(); ++index) {
    std::int64_t& size = shape[shape.size() - (amounts.size() / 2) + (index / 2)];
    size = size_plus(size, size_from_number(amounts[index]));
  }
  return {shape};
}

ResultShapes sliced_shape(const Node& node) {
  Shape shape;
  for (const AxisSlice& slice : slices_of(node)) {
    if (!slice.is_squeezed) shape.push_back(slice.count);
  }
  return {shape};
}

ResultShapes sized_slice_shape(const Node& node) {
  Shape shape = shape_of(node.in("x"));
  const std::vector<double> begins = sizes_in(node.in("begin"));
  const std::vector<double> sizes = sizes_in(node.in("size"));
  require_equal_sizes(std::ssize(shape), std::ssize(sizes), "a rank and a count of sizes");
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const double whole = shape[axis] < 0 ? NAN : static_cast<double>(shape[axis]);
    const double rest = begins.at(axis) < 0 ? -begins[axis] : whole - begins[axis];
    shape[axis] = size_from_number(sizes[axis] == -1 ? rest : sizes[axis]);
  }
  return {shape};
}

ResultShapes gather_shape(const Node& node) {
  Shape shape = shape_of(node.in("x"));
  const Shape indices = shape_of(node.in("indices"));
  const std::int64_t batch_axes = node.in("batch_dims").integer(0);
  if (batch_axes < 0 || batch_axes > std::ssize(indices)) throw ShapeUnknown();
  const auto axis = static_cast<std::ptrdiff_t>(axis_in(node.in("axis").integer(0), shape.size()));
  shape.insert(shape.erase(shape.begin() + axis), indices.begin() + batch_axes, indices.end());
  return {shape};
}

ResultShapes gather_nd_shape(const Node& node) {
  const Shape table = shape_of(node.in("x"));
  Shape shape = shape_of(node.in("indices"));
  const std::int64_t batch_axes = node.in("batch_dims").integer(0);
  if (shape.empty() || shape.back() < 0 || batch_axes < 0) throw ShapeUnknown();
  const std::int64_t indexed = shape.back() + batch_axes;
  if (indexed > std::ssize(table))
    throw ShapeMismatch(fmt::format("indexes {} axes of a tensor that has {}", indexed, table.size()));
  shape.pop_back();
  shape.insert(shape.end(), table.begin() + indexed, table.end());
  return {shape};
}

ResultShapes with_last_two_sizes(const Node& node, double height, double width) {
  Shape shape = shape_of(node.in("x"));
  if (shape.size() < 2) throw ShapeUnknown();
  shape[shape.size() - 2] = size_from_number(height);
  shape.back() = size_from_number(width);
  return {shape};
}

ResultShapes resized_shape(const Node& node) {
  return with_last_two_sizes(node, node.in("target_size_height").number().value_or(NAN),
                             node.in("target_size_width").number().value_or(NAN));
}

// A fractional factor is left out, because its result depends on rounding.
ResultShapes upsampled_shape(const Node& node) {
  const auto scaled = [&](std::int64_t axis, std::string_view parameter) {
    const double factor = node.has(parameter) ? node.in(parameter).number().value_or(NAN) : 1;
    return factor == std::floor(factor) ? factor * static_cast<double>(node.in("x").size(axis)) : NAN;
  };
  return with_last_two_sizes(node, scaled(-2, "scale_factor_height"), scaled(-1, "scale_factor_width"));
}

ResultShapes shuffled_shape(const Node& node) {
  const Shape shape = shape_of(node.in("x"));
  const std::int64_t factor = node.in("upscale_factor").integer(0);
  if (shape.size() != 4 || factor < 1 || shape[1] < 0) throw ShapeUnknown();
  return {{shape[0], shape[1] / factor / factor, size_times(shape[2], factor), size_times(shape[3], factor)}};
}

}  // namespace

ShapeRules layout_shape_rules() {
  return {{"concat", concat_shape},
          {"dequantize", shape_of_input},
          {"expand_dims", expanded_shape},
          {"fill", filled_shape},
          {"fill_like", [](const Node& node) { return ResultShapes{shape_of(node.in("ref_tensor"))}; }},
          {"gather", gather_shape},
          {"gather_along_axis", [](const Node& node) { return ResultShapes{shape_of(node.in("indices"))}; }},
          {"gather_nd", gather_nd_shape},
          {"pad", padded_shape},
          {"pixel_shuffle", shuffled_shape},
          {"quantize", shape_of_input},
          {"random_normal", filled_shape},
          {"random_uniform", filled_shape},
          {"range_1d", range_shape},
          {"read_state", shape_of_input},
          {"reshape", reshaped_shape},
          {"resize_bilinear", resized_shape},
          {"resize_nearest_neighbor", resized_shape},
          {"scatter", shape_of_data},
          {"scatter_along_axis", shape_of_data},
          {"scatter_nd", shape_of_data},
          {"shape", [](const Node& node) { return ResultShapes{{std::ssize(shape_of(node.in("x")))}}; }},
          {"slice_by_index", sliced_shape},
          {"slice_by_size", sized_slice_shape},
          {"slice_update", [](const Node& node) { return ResultShapes{shape_of(node.in("x"))}; }},
          {"split", split_shapes},
          {"squeeze", squeezed_shape},
          {"stack", stacked_shape},
          {"tile", tiled_shape},
          {"transpose", transposed_shape},
          {"upsample_bilinear", upsampled_shape},
          {"upsample_nearest_neighbor", upsampled_shape}};
}

}  // namespace aneprof
