#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/check/numbers/number_detectors.hpp"

namespace aneprof {
namespace {

Found pow_base_two(const Node& node, const Subject& /*subject*/) {
  return node.in("x").number() == 2 && !node.in("y").is_fixed && is_floating(node.out().type());
}

std::int64_t length_of_the_axis(const Node& node) {
  return node.in("x").size(node.in("axis").integer(-1));
}

Found topk_index_wraps(const Node& node, const Subject& /*subject*/) {
  const Flow& indices = node.out(1);
  return indices.type() == DataType::uint16 && (indices.is_output || !indices.uses.empty()) &&
                 length_of_the_axis(node) > 65536
             ? std::to_string(length_of_the_axis(node))
             : "";
}

// Taking the exponential or the largest value again does not mind minus infinity.
Found log_of_softmax(const Node& node, const Subject& /*subject*/) {
  if (!node.out().is_half() || node.in("x").source().made_by().type() != "softmax" ||
      node.in("epsilon").number() > 0x1p-25)
    return false;
  const std::vector<NodeUse> uses = final_uses(node.out());
  return uses.empty() || !std::ranges::all_of(
                             uses, [](const NodeUse& use) { return use.node->is({"exp", "reduce_argmax"}); });
}

Found integer_through_float16(const Node& node, const Subject& /*subject*/) {
  constexpr std::int64_t most_exact = 2048;
  if (!node.out().is_half() || is_floating(node.in("x").type())) return false;
  const Node& maker = node.in("x").source().made_by();
  if (maker.is({"argsort", "reduce_argmax", "reduce_argmin", "topk"}))
    return length_of_the_axis(maker) > most_exact + 1 ? std::to_string(length_of_the_axis(maker) - 1) : "";
  std::int64_t rows = 0;
  const auto indexes_a_long_table = [&](const Node& next) {
    if (next.type().starts_with("gather") && next.in("x").is_constant)
      rows = next.in("x").size(next.in("axis").integer(0));
    return rows > most_exact + 1;
  };
  const auto computes_indices = [](const Node& next) {
    return only_rearranges(next) || next.is({"add", "clip", "select", "sub"});
  };
  return leads_to(node.out(), indexes_a_long_table, 6, computes_indices) ? std::to_string(rows - 1) : "";
}

Found signed_values_as_uint16(const Node& node, const Subject& /*subject*/) {
  if (node.out().type() != DataType::uint16) return false;
  const std::vector<double> values = node.in("x").source().numbers();
  const bool is_gathered = std::ranges::any_of(node.out().uses, [](const NodeUse& use) {
    return use.node->type().starts_with("gather") && use.parameter == "x";
  });
  if (is_gathered && node.in("x").is_input) return true;
  return std::ranges::any_of(values, [](double value) { return value < 0 || value > UINT16_MAX; });
}

Found unguarded_norm(const Node& node, const Subject& /*subject*/) {
  const Node& peak = node.in("y").source().made_by();
  return peak.type() == "reduce_max" && peak.in("x").made_by().type() == "abs";
}

// Some exporters write x - x for zeros, so only a phase that is made from it counts.
Found remainder_by_one(const Node& node, const Subject& /*subject*/) {
  const Flow* subtracted = &node.in("y");
  if (const Node& maker = subtracted->made_by();
      maker.type() == "mul" && constant_operand(maker).number() == 1)
    subtracted = &variable_operand(maker);
  return subtracted == &node.in("x") &&
         leads_to(node.out(), [](const Node& next) { return next.is({"cumsum", "sin"}); }, 8);
}

// A surplus that is less than the stride is PyTorch's output padding.
Found conv_transpose_output_shape(const Node& node, const Subject& /*subject*/) {
  const Shape asked = node.in("output_shape").integers();
  const Shape strides = node.in("strides").integers();
  const Shape natural = inferred_shape(node).value_or(Shape());
  if (asked.size() != natural.size() || asked.size() != strides.size() + 2 ||
      node.in("pad_type").text().starts_with("same"))
    return false;
  for (std::size_t axis = 2; axis < asked.size(); ++axis) {
    if (natural[axis] > 0 &&
        (asked[axis] < natural[axis] || asked[axis] >= natural[axis] + strides[axis - 2]))
      return fmt::format("{}, and its padding gives {}", asked, natural);
  }
  return false;
}

Found conv_transpose_uneven_padding(const Node& node, const Subject& /*subject*/) {
  const Shape amounts = node.in("pad").integers();
  return node.out().is_half() && node.in("pad_type").text() == "custom" && amounts.size() == 2 &&
         amounts.front() != amounts.back();
}

// The op is right by Core ML's own definition, so this matters only for a model that comes from PyTorch.
Found avg_pool_ceil_divisor(const Node& node, const Subject& subject) {
  if (!node.in("ceil_mode").flag() || node.in("exclude_padding_from_average").flag() ||
      !subject.stage.model.description.metadata.source.value_or("").starts_with("torch"))
    return false;
  const Shape kernel = node.in("kernel_sizes").integers();
  const Shape strides = node.in("strides").integers();
  Shape amounts = node.in("pad").integers();
  amounts.resize(2 * kernel.size());
  for (std::size_t axis = 0; axis < std::min(kernel.size(), strides.size()); ++axis) {
    const std::int64_t size = node.in("x").size(static_cast<std::int64_t>(axis) + 2);
    if (size > 0 && size <= INT32_MAX && strides[axis] > 0 &&
        (size + amounts[2 * axis] + amounts[(2 * axis) + 1] - kernel[axis]) % strides[axis] != 0)
      return true;
  }
  return false;
}

Found bilinear_upsample_by_three(const Node& node, const Subject& /*subject*/) {
  return node.out().is_half() && node.in("align_corners").integer(1) == 0 &&
         node.in("half_pixel_centers").integer(1) == 1 &&
         (node.in("scale_factor_height").number() == 3 || node.in("scale_factor_width").number() == 3);
}

// Arithmetic on a few values, such as lengths, stays on the CPU.
Found scale_after_rounding(const Node& node, const Subject& /*subject*/) {
  return node.out().is_half() && node.out().elements() > 1024 &&
         variable_operand(node).made_by().is({"ceil", "floor", "round"}) &&
         constant_operand(node).number().value_or(1) != 1;
}

}  // namespace

Detectors wrong_op_detectors() {
  return {.of_ops = {{"pow_base_two", {"pow"}, pow_base_two},
                     {"topk_index_wraps", {"topk"}, topk_index_wraps},
                     {"log_of_softmax", {"log"}, log_of_softmax},
                     {"integer_through_float16", {"cast"}, integer_through_float16},
                     {"signed_values_as_uint16", {"cast"}, signed_values_as_uint16},
                     {"unguarded_norm", {"real_div"}, unguarded_norm},
                     {"remainder_by_one", {"sub"}, remainder_by_one},
                     {"conv_transpose_output_shape", {"conv_transpose"}, conv_transpose_output_shape},
                     {"conv_transpose_uneven_padding", {"conv_transpose"}, conv_transpose_uneven_padding},
                     {"avg_pool_ceil_divisor", {"avg_pool"}, avg_pool_ceil_divisor},
                     {"pool_same_lower",
                      {"avg_pool", "l2_pool", "max_pool"},
                      [](const Node& node, const Subject&) -> Found {
                        return node.in("x").rank() == 3 && node.in("pad_type").text() == "same_lower";
                      }},
                     {"bilinear_upsample_by_three", {"upsample_bilinear"}, bilinear_upsample_by_three},
                     {"scale_after_rounding", {"mul"}, scale_after_rounding},
                     {"coarse_sampling_grid", {"resample"}, [](const Node& node, const Subject&) -> Found {
                        return node.in("coordinates").is_half() &&
                               std::max(node.in("x").size(-1), node.in("x").size(-2)) >= 1024;
                      }}}};
}

}  // namespace aneprof
