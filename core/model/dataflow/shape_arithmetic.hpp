#pragma once

#include <stdexcept>

#include "core/model/dataflow/dataflow.hpp"

namespace aneprof {

// Signals that an op's arguments do not fit together. The message is a phrase that follows the op's name.
class ShapeMismatch : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Signals that too little is known of an op's arguments to give its result's shape.
class ShapeUnknown : public std::exception {};

// Both throw ShapeUnknown. A size beyond the range of an int32 counts as unknown, so no product overflows.
Shape shape_of(const Flow& flow);
Shape required_integers(const Flow& flow);

// Returns the axis counted from the start. Throws ShapeMismatch if the rank has no such axis.
std::size_t axis_in(std::int64_t axis, std::size_t rank);

// These return unknown_size if an operand is unknown.
std::int64_t size_times(std::int64_t size, std::int64_t factor);
std::int64_t size_plus(std::int64_t size, std::int64_t more);
std::int64_t product_of(std::span<const std::int64_t> sizes);

// Throws ShapeMismatch if both sizes are known and they differ. `what` names them.
void require_equal_sizes(std::int64_t one, std::int64_t other, std::string_view what);

Shape broadcast_shapes(Shape one, Shape other);

// Describes the elements that slice_by_index takes from one axis.
struct AxisSlice {
  std::int64_t first = 0;
  std::int64_t step = 1;
  std::int64_t count = unknown_size;
  bool is_squeezed = false;
};

std::vector<AxisSlice> slices_of(const Node& node);

}  // namespace aneprof
