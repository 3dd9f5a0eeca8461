#include "core/check/rules/detector.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace aneprof {

bool has_range(const Feature& feature) {
  return feature.shape_range && std::ranges::any_of(*feature.shape_range, [](const SizeRange& range) {
           return range.max != range.min;
         });
}

bool has_several_shapes(const Feature& feature) {
  return feature.enumerated_shapes && feature.enumerated_shapes->size() > 1;
}

std::string first_feature(const std::vector<Feature>& features,
                          const std::function<bool(const Feature&)>& test) {
  const auto found = std::ranges::find_if(features, test);
  return found == features.end() ? "" : fmt::format("{:?}", found->name);
}

bool is_heavy(const Node& node) {
  return node.is({"conv", "conv_transpose", "einsum", "linear", "matmul", "scaled_dot_product_attention"});
}

bool is_heavy_in_half(const Node& node) {
  return is_heavy(node) && node.out().is_half();
}

const Flow& constant_operand(const Node& node) {
  return node.in(node.in("x").is_fixed && !node.in("y").is_fixed ? "x" : "y");
}

const Flow& variable_operand(const Node& node) {
  return node.in(node.in("x").is_fixed && !node.in("y").is_fixed ? "y" : "x");
}

}  // namespace aneprof
