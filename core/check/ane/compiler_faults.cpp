#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "core/check/ane/ane_detectors.hpp"

namespace aneprof {
namespace {

// An axis that is longer still is refused op by op, which does no further harm.
bool is_between_width_limits(const Flow& flow) {
  return flow.is_half() && flow.size(-1) > 16384 && flow.size(-1) <= 65536;
}

// The front ends of audio models have one channel or a long kernel, and work.
Found long_strided_conv(const Node& node, const Subject& /*subject*/) {
  const Flow& x = node.in("x");
  if (!is_between_width_limits(x) || x.size(1) < 2 || node.in("weight").size(-1) > 15) return false;
  const Shape strides = node.in("strides").integers();
  return !strides.empty() && strides.back() >= 3
             ? fmt::format("{} values with a stride of {}", x.size(-1), strides.back())
             : "";
}

// An M4 took these strides on small inputs.
Found conv_stride_five_or_seven(const Node& node, const Subject& /*subject*/) {
  const Flow& x = node.in("x");
  if (!x.is_half() || std::min(x.size(-1), x.size(-2)) < 224) return false;
  const Shape strides = node.in("strides").integers();
  return strides == Shape{5, 5} || strides == Shape{7, 7};
}

Found computed_conv_weight_with_batch(const Node& node, const Subject& /*subject*/) {
  return node.out().is_half() && !node.in("weight").is_fixed && node.in("x").size(0) > 1;
}

Found attention_too_long(const Node& node, const Subject& /*subject*/) {
  constexpr std::int64_t too_many_keys = 32768;
  if (!node.out().is_half() || node.out().size(-2) < 2) return false;
  if (node.type() != "softmax") return node.in("key").size(-2) >= too_many_keys;
  return node.out().size(-1) >= too_many_keys &&
         leads_to(node.out(), [](const Node& next) { return next.type() == "matmul"; }, 1);
}

Found identity_layer_norm_fork(const Node& node, const Subject& /*subject*/) {
  const auto feeds = [&](std::string_view type) {
    return std::ranges::any_of(node.out().uses,
                               [&](const NodeUse& use) { return use.node->type().starts_with(type); });
  };
  const auto is_all = [&](std::string_view parameter, double value) {
    const std::vector<double> values = node.in(parameter).numbers();
    return !node.has(parameter) ||
           (!values.empty() && std::ranges::count(values, value) == std::ssize(values));
  };
  return node.out().is_half() && node.out().size(-2) % 32 == 0 && feeds("linear") && feeds("gather") &&
         is_all("gamma", 1) && is_all("beta", 0);
}

Found reduction_times_zero(const Node& node, const Subject& /*subject*/) {
  return node.out().is_half() && variable_operand(node).made_by().type().starts_with("reduce_") &&
         constant_operand(node).number() == 0;
}

Found wide_fused_attention(const Subject& subject) {
  const auto count = std::ranges::count_if(subject.graph().nodes(), [](const Node& node) {
    return node.type() == "scaled_dot_product_attention" && node.out().is_half() &&
           node.in("query").size(-1) >= 512;
  });
  return count > 1 ? std::to_string(count) : "";
}

Found deep_conv_chain(const Subject& subject) {
  constexpr int too_deep = 387;
  std::unordered_map<const Node*, int> depths;
  int deepest = 0;
  for (const Node& node : subject.graph().nodes()) {
    int depth = 0;
    for (const auto& [parameter, input] : node.inputs) {
      if (input->is_variable()) depth = std::max(depth, depths[input->maker]);
    }
    if (node.type() == "conv" && node.out().is_half()) ++depth;
    if (depth > 0) depths[&node] = depth;
    deepest = std::max(deepest, depth);
  }
  return deepest >= too_deep ? std::to_string(deepest) : "";
}

}  // namespace

Detectors compiler_detectors() {
  return {
      .of_ops = {{"long_strided_conv", {"conv"}, long_strided_conv},
                 {"conv_stride_five_or_seven", {"conv"}, conv_stride_five_or_seven},
                 {"computed_conv_weight_with_batch", {"conv"}, computed_conv_weight_with_batch},
                 {"attention_too_long", {"scaled_dot_product_attention", "softmax"}, attention_too_long},
                 {"identity_layer_norm_fork", {"layer_norm"}, identity_layer_norm_fork},
                 {"reduction_times_zero", {"mul"}, reduction_times_zero}},
      .of_programs = {{"wide_fused_attention", wide_fused_attention}, {"deep_conv_chain", deep_conv_chain}}};
}

}  // namespace aneprof
