#include "core/model/dataflow/shape_arithmetic.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace aneprof {
namespace {

std::int64_t within_limits(std::int64_t size) {
  return size < 0 || size > INT32_MAX ? unknown_size : size;
}

// NaN stands for a bound that is unknown, and an infinity for one that is open.
AxisSlice slice_of_axis(std::int64_t whole, double begin, double end, double step) {
  if (whole < 0 || std::isnan(begin) || std::isnan(end) || std::isnan(step) || std::abs(step) < 1 ||
      std::abs(step) > INT32_MAX)
    return {};
  const auto size = static_cast<double>(whole);
  const auto place = [&](double index) {
    const double from_start = index < 0 ? index + size : index;
    return step > 0 ? std::clamp(from_start, 0.0, size) : std::clamp(from_start, -1.0, size - 1);
  };
  return {.first = static_cast<std::int64_t>(place(begin)),
          .step = static_cast<std::int64_t>(step),
          .count = static_cast<std::int64_t>(std::max(std::ceil((place(end) - place(begin)) / step), 0.0))};
}

}  // namespace

Shape shape_of(const Flow& flow) {
  if (!flow.shape) throw ShapeUnknown();
  Shape shape = *flow.shape;
  std::ranges::transform(shape, shape.begin(), within_limits);
  return shape;
}

Shape required_integers(const Flow& flow) {
  Shape values = flow.integers();
  if (values.empty() && flow.elements() != 0) throw ShapeUnknown();
  return values;
}

std::size_t axis_in(std::int64_t axis, std::size_t rank) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count)
    throw ShapeMismatch(fmt::format("names axis {} of a tensor that has {}", axis, rank));
  return axis < 0 ? axis + count : axis;
}

std::int64_t size_times(std::int64_t size, std::int64_t factor) {
  return size < 0 || factor < 0 ? unknown_size : within_limits(size * factor);
}

std::int64_t size_plus(std::int64_t size, std::int64_t more) {
  return size < 0 || more < 0 ? unknown_size : within_limits(size + more);
}

std::int64_t product_of(std::span<const std::int64_t> sizes) {
  std::int64_t product = 1;
  for (const std::int64_t size : sizes) {
    product = size_times(size, product);
  }
  return product;
}

void require_equal_sizes(std::int64_t one, std::int64_t other, std::string_view what) {
  if (one >= 0 && other >= 0 && one != other)
    throw ShapeMismatch(fmt::format("has {} that differ: {} and {}", what, one, other));
}

Shape broadcast_shapes(Shape one, Shape other) {
  if (one.size() < other.size()) std::swap(one, other);
  Shape result = one;
  const std::size_t offset = one.size() - other.size();
  for (std::size_t axis = 0; axis < other.size(); ++axis) {
    std::int64_t& size = result[offset + axis];
    if (size == other[axis] || other[axis] == 1) continue;
    if (size != 1 && size >= 0 && other[axis] >= 0)
      throw ShapeMismatch(fmt::format("cannot broadcast {} with {}", one, other));
    size = size == 1 ? other[axis] : std::max(size, other[axis]);
  }
  return result;
}

std::vector<AxisSlice> slices_of(const Node& node) {
  const Shape shape = shape_of(node.in("x"));
  const auto per_axis = [&](std::string_view parameter, double fallback) {
    std::vector<double> values = node.in(parameter).numbers();
    if (values.empty()) values.assign(shape.size(), node.has(parameter) ? NAN : fallback);
    if (values.size() != shape.size())
      throw ShapeMismatch(
          fmt::format("has {} values of `{}` for {} axes", values.size(), parameter, shape.size()));
    return values;
  };
  const std::vector<double> begins = per_axis("begin", 0);
  const std::vector<double> ends = per_axis("end", NAN);
  const std::vector<double> steps = per_axis("stride", 1);
  const std::vector<double> open_begins = per_axis("begin_mask", 0);
  const std::vector<double> open_ends = per_axis("end_mask", 0);
  const std::vector<double> squeezes = per_axis("squeeze_mask", 0);

  std::vector<AxisSlice> slices;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (std::isnan(squeezes[axis] + open_begins[axis] + open_ends[axis])) throw ShapeUnknown();
    const double step = steps[axis];
    slices.push_back(slice_of_axis(shape[axis], open_begins[axis] != 0 ? -step * HUGE_VAL : begins[axis],
                                   open_ends[axis] != 0 ? step * HUGE_VAL : ends[axis], step));
    slices.back().is_squeezed = squeezes[axis] != 0;
  }
  return slices;
}

}  // namespace aneprof
