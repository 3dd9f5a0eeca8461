#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/check/numbers/number_detectors.hpp"
#include "core/model/graph/probe.hpp"

namespace aneprof {
namespace {

// Float16 holds nothing smaller. coremltools raises a constant that would vanish to this value.
constexpr double least_half = 0x1p-24;

// Returns the values of a constant as a float16 op gets them. A run finds the faults of larger constants.
std::vector<double> half_values_of(const Flow& flow, double most_values = 1 << 20) {
  if (!flow.is_half() || !flow.is_fixed || flow.source().elements().value_or(HUGE_VAL) > most_values)
    return {};
  std::vector<double> values = flow.source().numbers();
  for (double& value : values) {
    if (std::abs(value) >= least_half_overflow) value *= HUGE_VAL;
  }
  return values;
}

bool is_infinite(double value) {
  return std::isinf(value);
}

Found infinite_weight(const Node& node, const Subject& /*subject*/) {
  constexpr double most_values = 1 << 14;
  for (const std::string_view name : {"weight", "bias", "gamma", "beta", "mean", "variance"}) {
    // A bias of minus infinity is how some models rule out a class.
    const auto is_spoilt = [&](double value) {
      return !std::isfinite(value) && (name != "bias" || value != -HUGE_VAL);
    };
    if (std::ranges::any_of(half_values_of(node.in(name), most_values), is_spoilt)) return std::string(name);
  }
  return false;
}

Found nan_constant(const Node& node, const Subject& /*subject*/) {
  // Every layer of a transformer may share one mask, which is then read for the first only.
  return std::ranges::any_of(node.inputs, [&](const auto& input) {
    return input.second->uses.front().node == &node &&
           std::ranges::any_of(half_values_of(*input.second), [](double value) { return std::isnan(value); });
  });
}

Found zero_times_infinity(const Node& node, const Subject& /*subject*/) {
  constexpr double most_values = 1 << 14;
  return !variable_operand(node).is_fixed &&
         std::ranges::any_of(half_values_of(constant_operand(node), most_values), is_infinite);
}

// A mask that is the same for every query hides a whole row only if it hides every token, which no app does.
Found infinite_mask(const Node& node, const Subject& /*subject*/) {
  const Flow& hidden = node.in("cond");
  const auto is_minus_infinity = [&](std::string_view name) {
    return half_values_of(node.in(name), 1) == std::vector{-HUGE_VAL};
  };
  if (hidden.is_fixed || (!is_minus_infinity("a") && !is_minus_infinity("b"))) return false;
  const auto mixes_masks = [](const Node& earlier) {
    return earlier.is({"add", "logical_and", "logical_or", "mul"}) && earlier.out().rank() > 1 &&
           earlier.out().size(-2) != 1 && earlier.in("x").is_variable() != earlier.in("y").is_variable() &&
           constant_operand(earlier).rank() > 1;
  };
  const auto attends = [](const Node& next) { return next.is({"scaled_dot_product_attention", "softmax"}); };
  return comes_from(hidden, mixes_masks, 4) && leads_to(node.out(), attends, 4);
}

// Returns whether the value is kept from zero by a constant, and that constant is zero in float16.
bool has_a_vanished_guard(const Flow& flow) {
  const Node& maker = flow.source().made_by();
  if (maker.type() == "sqrt") return has_a_vanished_guard(maker.in("x"));
  if (!maker.is({"add", "clip", "maximum"})) return false;
  const Flow& guard = maker.type() == "clip" ? maker.in("alpha") : constant_operand(maker);
  const double value = guard.source().number().value_or(NAN);
  // A maximum with zero is a ReLU, and no guard.
  return value > 0 ? value <= least_half / 2 : value == 0 && guard.is_half() && maker.type() == "add";
}

Found divisor_guard_vanishes(const Node& node, const Subject& /*subject*/) {
  return node.out().is_half() && node.in("epsilon").number().value_or(0) < least_half &&
         has_a_vanished_guard(node.in(node.has("y") ? "y" : "x"));
}

Found log_guard_vanishes(const Node& node, const Subject& /*subject*/) {
  return node.out().is_half() && node.in("epsilon").number().value_or(0) < least_half &&
         has_a_vanished_guard(node.in("x"));
}

Found scale_vanishes(const Node& node, const Subject& /*subject*/) {
  const bool divides = node.type() == "real_div";
  const std::vector<double> values = half_values_of(divides ? node.in("y") : constant_operand(node), 1);
  return values.size() == 1 && std::abs(values.front()) <= least_half && (divides || values.front() != 0);
}

}  // namespace

Detectors constant_detectors() {
  return {.of_ops = {{"infinite_weight",
                      {"batch_norm", "conv", "conv_transpose", "instance_norm", "layer_norm", "linear"},
                      infinite_weight},
                     {"nan_constant", {"add", "mul", "select", "sub"}, nan_constant},
                     {"zero_times_infinity", {"mul"}, zero_times_infinity},
                     {"infinite_mask", {"select"}, infinite_mask},
                     {"divisor_guard_vanishes", {"inverse", "real_div", "rsqrt"}, divisor_guard_vanishes},
                     {"log_guard_vanishes", {"log"}, log_guard_vanishes},
                     {"scale_vanishes", {"mul", "real_div"}, scale_vanishes}}};
}

}  // namespace aneprof
