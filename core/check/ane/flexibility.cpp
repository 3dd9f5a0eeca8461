#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/check/ane/ane_detectors.hpp"

namespace aneprof {
namespace {

constexpr int steps_to_the_work = 12;

Found range_shape(const Subject& subject) {
  const auto stretches = [](const Node& node) {
    return is_heavy_in_half(node) &&
           std::ranges::any_of(node.inputs, [](const auto& input) { return input.second->is_flexible(); });
  };
  return std::ranges::any_of(subject.graph().nodes(), stretches) ? first_feature(subject.inputs(), has_range)
                                                                 : "";
}

Found state_with_flexible_input(const Subject& subject) {
  return subject.stage.signature.states.empty() ? "" : first_feature(subject.inputs(), has_range);
}

Found growing_cache(const Node& node, const Subject& subject) {
  const auto is_returned = [](const Node& next) { return next.type() == "cast" && next.out().is_output; };
  if (!node.out().is_output && !leads_to(node.out(), is_returned, 1)) return false;
  for (const Flow* part : node.all("values")) {
    const Flow declared{.shape = part->declared.shape};
    if (part->rank() < 1 || declared.size(node.in("axis").integer(0)) != unknown_size) continue;
    const std::string cache = first_feature(subject.inputs(), [&](const Feature& input) {
      return input.name == part->source().name && has_range(input);
    });
    if (!cache.empty()) return cache;
  }
  return false;
}

Found reshape_from_flexible_shape(const Node& node, const Subject& subject) {
  const auto reads_a_shape = [](const Node& earlier) { return earlier.type() == "shape"; };
  const bool is_flexible = std::ranges::any_of(
      subject.inputs(), [](const Feature& input) { return has_range(input) || has_several_shapes(input); });
  return is_flexible && !node.in("shape").is_fixed &&
         comes_from(node.in("shape"), reads_a_shape, steps_to_the_work) &&
         leads_to(node.out(), is_heavy_in_half, steps_to_the_work);
}

Found data_dependent_shape(const Node& node, const Subject& /*subject*/) {
  const auto selects = [](const Node& earlier) { return earlier.type() == "non_zero"; };
  return is_heavy_in_half(node) && std::ranges::any_of(node.inputs, [&](const auto& input) {
           return input.second->is_flexible() && comes_from(*input.second, selects, steps_to_the_work);
         });
}

// Encoders with enumerated lengths ship on the Neural Engine, so only a flexible first axis counts.
Found enumerated_batch_layer_norm(const Node& node, const Subject& subject) {
  const Flow& x = node.in("x");
  return x.is_half() && x.rank() == 3 && x.declared.shape && x.declared.shape->front() == unknown_size &&
         std::ranges::any_of(subject.inputs(), [](const Feature& input) {
           return has_several_shapes(input) &&
                  std::ranges::any_of(*input.enumerated_shapes, [&](const Shape& shape) {
                    return !shape.empty() && !input.enumerated_shapes->front().empty() &&
                           shape.front() != input.enumerated_shapes->front().front();
                  });
         });
}

Found state_width(const Node& node, const Subject& /*subject*/) {
  constexpr std::int64_t alignment = 32;
  const Flow& state = node.in("input");
  return state.size(-1) > 0 && state.size(-1) % alignment != 0
             ? fmt::format("{:?}, which is {} wide", state.name, state.size(-1))
             : "";
}

Found scatter_into_cache(const Node& node, const Subject& /*subject*/) {
  const Flow& cache = node.in("data").source();
  return node.in("data").rank() == 5 && (cache.is_input || cache.made_by().type() == "read_state") &&
         leads_to(node.out(), is_heavy_in_half, steps_to_the_work);
}

}  // namespace

Detectors flexibility_detectors() {
  return {
      .of_ops = {{"growing_cache", {"concat"}, growing_cache},
                 {"reshape_from_flexible_shape", {"reshape"}, reshape_from_flexible_shape},
                 {"data_dependent_shape", {}, data_dependent_shape},
                 {"enumerated_batch_layer_norm", {"layer_norm"}, enumerated_batch_layer_norm},
                 {"state_width", {"read_state"}, state_width},
                 {"scatter_into_cache", {"scatter", "scatter_along_axis", "scatter_nd"}, scatter_into_cache}},
      .of_programs = {{"range_shape", range_shape},
                      {"state_with_flexible_input", state_with_flexible_input}}};
}

}  // namespace aneprof
