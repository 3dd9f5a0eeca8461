#include "core/diff/upper_bound.hpp"

#include <algorithm>

#include "core/diff/feature_pairs.hpp"

namespace aneprof {
namespace {

bool chooses_a_shape(const JobRequest& request, const std::vector<Feature>& inputs) {
  return !request.shapes.empty() || std::ranges::any_of(inputs, [&](const Feature& input) {
    return input.shape_range && request.inputs.contains(input.name) && request.inputs.at(input.name).blob;
  });
}

std::optional<Shape> upper_shape_of(const Feature& one, const Feature& other) {
  if (!one.shape || !other.shape || !one.shape_range || !other.shape_range) return std::nullopt;
  Shape shape = *one.shape;
  if (other.shape->size() != shape.size() || one.shape_range->size() != shape.size() ||
      other.shape_range->size() != shape.size())
    return std::nullopt;
  bool has_grown = false;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const SizeRange& first = (*one.shape_range)[axis];
    const SizeRange& second = (*other.shape_range)[axis];
    const bool starts_low = shape[axis] == first.min && (*other.shape)[axis] == second.min;
    shape[axis] = std::max(shape[axis], (*other.shape)[axis]);
    const std::int64_t most = std::min(first.max.value_or(INT64_MAX), second.max.value_or(INT64_MAX));
    if (!starts_low || most == INT64_MAX || most <= shape[axis]) continue;
    shape[axis] = most;
    has_grown = true;
  }
  return has_grown && accepts_shape(one, shape) && accepts_shape(other, shape) ? std::optional(shape)
                                                                               : std::nullopt;
}

}  // namespace

Shapes upper_bound_shapes(const ModelDescription& model, const JobRequest& request) {
  return common_upper_bound(model, request, model, request).first;
}

std::pair<Shapes, Shapes> common_upper_bound(const ModelDescription& base, const JobRequest& base_request,
                                             const ModelDescription& candidate, const JobRequest& request) {
  const std::vector<Feature> before = signature_of(base, request.function).inputs;
  const std::vector<Feature> after = signature_of(candidate, request.function).inputs;
  if (request.upper_bound != true || chooses_a_shape(base_request, before) || chooses_a_shape(request, after))
    return {};
  std::pair<Shapes, Shapes> shapes;
  for (const FeaturePair& pair : pair_features(before, after)) {
    const Feature& one = pair.base ? before[*pair.base] : after[pair.candidate.value()];
    const Feature& other = pair.candidate ? after[*pair.candidate] : one;
    const std::optional<Shape> upper = upper_shape_of(one, other);
    if (upper && pair.base) shapes.first[one.name] = *upper;
    if (upper && pair.candidate) shapes.second[other.name] = *upper;
  }
  return shapes;
}

}  // namespace aneprof
