#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/check/load/load_detectors.hpp"

namespace aneprof {
namespace {

Found has_five_axes(const Node& node, const Subject& /*subject*/) {
  return node.in("x").rank() == 5;
}

bool is_dilated(const Node& node) {
  return std::ranges::any_of(node.in("dilations").integers(), [](std::int64_t step) { return step > 1; });
}

Found state_source_is_output(const Node& node, const Subject& /*subject*/) {
  const auto is_written = [](const NodeUse& use) {
    return use.node->type() == "write_state" && use.parameter == "data";
  };
  return node.out().is_output && std::ranges::any_of(node.out().uses, [&](const NodeUse& use) {
           return is_written(use) ||
                  (use.parameter == "update" && std::ranges::any_of(use.node->out().uses, is_written));
         });
}

// Dilated depthwise convolutions are common in shipped models, and work.
Found conv_grouped_and_dilated(const Node& node, const Subject& /*subject*/) {
  const std::int64_t groups = node.in("groups").integer(1);
  return node.in("x").rank() == 3 && groups > 1 && groups < node.in("x").size(1) && is_dilated(node);
}

Found layer_norm_axes_with_gap(const Node& node, const Subject& /*subject*/) {
  Shape axes = node.in("axes").integers();
  for (std::int64_t& axis : axes) {
    if (axis < 0) axis += node.in("x").rank();
  }
  return !axes.empty() && node.in("x").rank() > 0 &&
         std::ranges::max(axes) - std::ranges::min(axes) >= std::ssize(axes);
}

Found slice_under_range_from_zero(const Node& node, const Subject& subject) {
  if (!node.in("x").is_flexible()) return false;
  return first_feature(subject.inputs(), [](const Feature& input) {
    return has_range(input) && input.shape && std::ranges::count(*input.shape, 0) > 0;
  });
}

// A scalar operand is left out, since every masked_fill has one and those work.
Found select_broadcast_into_flexible_axis(const Node& node, const Subject& /*subject*/) {
  const Shape result = node.out().declared.shape.value_or(Shape());
  for (const std::string_view name : {"a", "b"}) {
    const Shape operand = node.in(name).declared.shape.value_or(Shape());
    for (std::size_t back = 1; !operand.empty() && back <= result.size(); ++back) {
      if (result[result.size() - back] == unknown_size &&
          (back > operand.size() || operand[operand.size() - back] == 1))
        return true;
    }
  }
  return false;
}

Found masked_mean_over_flexible_axis(const Node& node, const Subject& subject) {
  const auto sums = [](const Node& next) { return next.type() == "reduce_sum"; };
  const auto scales = [](const Node& next) { return next.is({"cast", "mul"}); };
  return !node.in("reps").is_fixed && std::ranges::any_of(subject.inputs(), has_range) &&
         leads_to(node.out(), sums, 3, scales);
}

Found empty_tensor(const Node& node, const Subject& /*subject*/) {
  const Flow& result = node.out();
  // Shape arithmetic has empty vectors of integers, which do no harm.
  return !result.is_fixed && is_floating(result.type()) && result.declared.shape &&
         std::ranges::count(*result.declared.shape, 0) > 0 && node.type() != "make_list";
}

Found squeeze_of_wider_axis(const Node& node, const Subject& /*subject*/) {
  return std::ranges::any_of(node.in("axes").integers(),
                             [&](std::int64_t axis) { return node.in("x").size(axis) > 1; });
}

Found resize_shape_with_zero(const Node& node, const Subject& /*subject*/) {
  const Shape sizes = node.in("shape").is_constant ? node.in("shape").integers() : Shape();
  const std::int64_t resized =
      std::clamp<std::int64_t>(node.in("resized_dims").integer(0), 0, std::ssize(sizes));
  return std::count(sizes.end() - resized, sizes.end(), 0) > 0;
}

}  // namespace

Detectors runtime_detectors() {
  return {.of_ops = {{"linear_on_int32",
                      {"linear"},
                      [](const Node& node, const Subject&) -> Found {
                        return node.in("x").type() == DataType::int32;
                      }},
                     {"state_source_is_output", {}, state_source_is_output},
                     {"state_written_with_constant",
                      {"write_state"},
                      [](const Node& node, const Subject&) -> Found { return node.in("data").is_constant; }},
                     {"matmul_of_a_vector",
                      {"matmul"},
                      [](const Node& node, const Subject&) -> Found {
                        return node.in("x").rank() == 1 || node.in("y").rank() == 1;
                      }},
                     {"batch_norm_rank_five", {"batch_norm"}, has_five_axes},
                     {"instance_norm_rank_five", {"instance_norm"}, has_five_axes},
                     {"gather_scalar_index_rank_five",
                      {"gather"},
                      [](const Node& node, const Subject&) -> Found {
                        return node.in("x").rank() == 5 && node.in("indices").rank() == 0;
                      }},
                     {"conv_grouped_and_dilated", {"conv"}, conv_grouped_and_dilated},
                     {"conv_computed_weight_dilated",
                      {"conv"},
                      [](const Node& node, const Subject&) -> Found {
                        return is_dilated(node) && !node.in("weight").is_fixed;
                      }},
                     {"layer_norm_axes_with_gap", {"layer_norm"}, layer_norm_axes_with_gap},
                     {"slice_under_range_from_zero", {"slice_by_index"}, slice_under_range_from_zero},
                     {"select_broadcast_into_flexible_axis", {"select"}, select_broadcast_into_flexible_axis},
                     {"masked_mean_over_flexible_axis", {"tile"}, masked_mean_over_flexible_axis},
                     {"empty_tensor", {}, empty_tensor},
                     {"squeeze_of_wider_axis", {"squeeze"}, squeeze_of_wider_axis},
                     {"resize_shape_with_zero", {"resize"}, resize_shape_with_zero},
                     {"reduction_of_a_scalar", {}, [](const Node& node, const Subject&) -> Found {
                        return node.type().starts_with("reduce_") && node.in("x").rank() == 0;
                      }}}};
}

}  // namespace aneprof
