#include "core/measure/input_shapes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "core/diff/feature_pairs.hpp"

namespace aneprof {
namespace {

constexpr double max_input_elements = 1 << 29;

std::string range_text(const SizeRange& range) {
  if (!range.max) return range.min == 0 ? "any" : fmt::format("{} or more", range.min);
  return range.min == range.max ? std::to_string(range.min) : fmt::format("{} to {}", range.min, *range.max);
}

void check_shape(const Feature& feature, const Shape& shape) {
  if (accepts_shape(feature, shape)) return;
  if (feature.enumerated_shapes) {
    throw Error(ErrorCode::invalid_input, "The shape is {}, but the model takes {}.", shape,
                fmt::join(*feature.enumerated_shapes, " or "));
  }
  const std::vector<SizeRange> ranges = allowed_sizes(feature).value();
  throw Error(ErrorCode::invalid_input, "The shape is {}, but the model takes [{}].", shape,
              fmt::join(std::views::transform(ranges, range_text), ", "));
}

void check_size(const Shape& shape) {
  double count = 1;
  for (const std::int64_t size : shape) {
    count *= static_cast<double>(size);
  }
  if (count <= max_input_elements) return;
  throw Error(ErrorCode::invalid_input, "The shape {} is over the limit of {} elements.", shape,
              max_input_elements);
}

// Core ML requires all inputs to use the same index into their lists of enumerated shapes.
void tie_enumerated(const Feature& feature, InputPlan& plan, const Feature& leader, const Shape& chosen) {
  if (!feature.enumerated_shapes || !leader.enumerated_shapes ||
      feature.enumerated_shapes->size() != leader.enumerated_shapes->size())
    return;
  plan.shape = feature.enumerated_shapes->at(std::ranges::find(*leader.enumerated_shapes, chosen) -
                                             leader.enumerated_shapes->begin());
}

// Returns a key that linked axes share: their name, or else their range and default. A fixed axis gives "".
std::string identity_of_axis(const Feature& feature, std::size_t axis) {
  if (feature.axis_names) return feature.axis_names->at(axis);
  if (!feature.shape_range || axis >= feature.shape_range->size() || !feature.shape ||
      axis >= feature.shape->size())
    return "";
  const SizeRange& range = (*feature.shape_range)[axis];
  return range.max == range.min ? ""
                                : fmt::format("{}, at first {}", range_text(range), (*feature.shape)[axis]);
}

// Maps each key from identity_of_axis() to the sizes of the matching axes in one input, in order.
using GivenSizes = std::map<std::string, Shape>;

// Axes with the same key pair up in order, so a decoder's tokens match its mask's rows and not its columns.
void tie_axes(const Feature& feature, InputPlan& plan, const GivenSizes& given) {
  if (!feature.shape) return;
  plan.shape_is_assumed = false;
  std::map<std::string, std::size_t> taken;
  for (std::size_t axis = 0; axis < plan.shape.size(); ++axis) {
    const auto sizes = given.find(identity_of_axis(feature, axis));
    if (sizes == given.end()) {
      plan.shape_is_assumed = plan.shape_is_assumed || feature.shape->at(axis) == unknown_size;
    } else {
      plan.shape[axis] = sizes->second[std::min(taken[sizes->first]++, sizes->second.size() - 1)];
    }
  }
  check_size(plan.shape);
}

}  // namespace

void choose_shape(InputPlan& plan, const Feature& feature, const JobRequest& job) {
  const auto requested = job.shapes.find(feature.name);
  plan.shape_is_given = plan.file || requested != job.shapes.end();
  if (plan.file) {
    plan.shape = plan.file->shape();
    if (requested != job.shapes.end() && requested->second != plan.shape) {
      throw Error(ErrorCode::invalid_input, "The file's shape is {}, but {} was asked for.", plan.shape,
                  requested->second);
    }
  } else if (requested != job.shapes.end()) {
    plan.shape = requested->second;
  } else {
    plan.shape = feature.shape.value_or(Shape{unknown_size});
    plan.shape_is_assumed = std::ranges::count(plan.shape, unknown_size) > 0;
    std::ranges::replace(plan.shape, unknown_size, 1);
  }
  check_shape(feature, plan.shape);
  check_size(plan.shape);
}

void tie_shapes(const std::vector<Feature>& features, std::vector<InputPlan>& plans) {
  GivenSizes given;
  std::optional<std::size_t> leader;
  for (std::size_t input = 0; input < plans.size(); ++input) {
    if (!plans[input].shape_is_given) continue;
    const Shape& shape = plans[input].shape;
    if (!leader && features[input].enumerated_shapes) leader = input;
    GivenSizes own;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      own[identity_of_axis(features[input], axis)].push_back(shape[axis]);
    }
    given.merge(own);
  }
  given.erase("");
  for (std::size_t input = 0; input < plans.size(); ++input) {
    if (plans[input].shape_is_given || plans[input].text) continue;
    if (leader) tie_enumerated(features[input], plans[input], features[*leader], plans[*leader].shape);
    if (!features[input].enumerated_shapes) tie_axes(features[input], plans[input], given);
  }
}

}  // namespace aneprof
