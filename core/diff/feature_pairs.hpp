#pragma once

#include <optional>
#include <vector>

#include "core/documents/model.hpp"

namespace aneprof {

// Holds the places of an input, output or state in two models' lists. A side that lacks it has no place.
struct FeaturePair {
  std::optional<std::size_t> base;
  std::optional<std::size_t> candidate;
};

// Pairs features by name. The rest count as renamed if they have the same kind and shape, or if each side has
// only one feature. Converters number the names anew in each run, but keep the order.
std::vector<FeaturePair> pair_features(const std::vector<Feature>& base,
                                       const std::vector<Feature>& candidate);

// Axes of size 1 do not change the order of a tensor's values.
Shape without_unit_axes(Shape shape);

// Returns the sizes that each axis may have, or nullopt if even the rank is open.
std::optional<std::vector<SizeRange>> allowed_sizes(const Feature& feature);
bool accepts_shape(const Feature& feature, const Shape& shape);

}  // namespace aneprof
