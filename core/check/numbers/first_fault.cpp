#include "core/check/numbers/first_fault.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

namespace aneprof {
namespace {

// `lowest` is the least value, negated.
struct Extremes {
  bool has_nan = false;
  double highest = 0;
  double lowest = 0;

  double peak() const { return std::max(highest, lowest); }
};

Extremes extremes_at(const std::vector<Reading>& readings, std::size_t index) {
  return {.has_nan = readings.at(index).value > 0,
          .highest = readings.at(index + 1).value,
          .lowest = readings.at(index + 2).value};
}

FirstFault overflow_of(const Reading& op, const Node& node, double value) {
  std::string_view code = "activation_overflow";
  if (is_among(op.op_type, {"exp", "exp2"})) code = "exp_overflow";
  if (is_among(op.op_type, {"cumsum", "reduce_l1_norm", "reduce_sum"})) code = "sum_overflow";
  if (is_among(op.op_type, {"pow", "reduce_sum_square", "square"}) ||
      (op.op_type == "mul" && &node.in("x") == &node.in("y")))
    code = "square_overflow";
  return {.code = code, .reading = &op, .words = fmt::format("reaches {:.5g}", value)};
}

std::optional<FirstFault> plain_fault_of(const Reading& op, const Node& node, const Extremes& right,
                                         const Extremes& got) {
  const auto fault = [&](std::string_view code, const char* words) {
    return FirstFault{.code = code, .reading = &op, .words = words};
  };
  if (got.has_nan && is_among(op.op_type, {"scaled_dot_product_attention", "softmax"}))
    return fault("masked_row_gives_nan", "gives NaN");
  const bool divides = is_among(op.op_type, {"inverse", "log", "real_div", "reduce_log_sum", "rsqrt"});
  if (divides && (got.has_nan || std::isinf(got.peak()) || got.peak() > right.peak() * 2) && !right.has_nan &&
      std::isfinite(right.peak()))
    return fault("underflow", "gets values that have become 0");
  if (got.has_nan) return fault("nan_result", right.has_nan ? "gives NaN, in float32 too," : "gives NaN");
  if (got.highest >= least_half_overflow && std::isfinite(got.highest) && node.out().is_half())
    return overflow_of(op, node, got.highest);
  // Everything up to half of the least float16 rounds to 0.
  if (node.out().is_half() && got.peak() > 0 && got.peak() <= 0x1p-25)
    return fault("underflow", "has only values that become 0");
  return std::nullopt;
}

}  // namespace

std::vector<Probe> fault_probes_of(const Node& node) {
  const bool moves_values = node.is(
      {"concat", "expand_dims", "identity", "reshape", "split", "squeeze", "stack", "tile", "transpose"});
  if (moves_values || !node.operation->blocks.empty() || node.type().find("list") != std::string_view::npos)
    return {};
  return {{.statistic = Statistic::nan}, {.statistic = Statistic::highest}, {.statistic = Statistic::lowest}};
}

FirstFault find_first_fault(const std::vector<Reading>& wide, const std::vector<Reading>& rounded,
                            const std::function<const Node&(const Reading&)>& node_of) {
  std::optional<FirstFault> weaker;
  std::optional<FirstFault> drifted;
  for (std::size_t index = 0; index + 2 < rounded.size(); ++index) {
    const Reading& op = rounded[index];
    if (op.probe != Probe{.statistic = Statistic::nan}) continue;
    const Extremes right = extremes_at(wide, index);
    const Extremes got = extremes_at(rounded, index);
    if (std::optional<FirstFault> fault = plain_fault_of(op, node_of(op), right, got))
      return std::move(*fault);
    // Scores that a mask pushes to minus infinity are usually harmless, so they are blamed only for lack of
    // better.
    if (!weaker && got.lowest >= least_half_overflow && std::isfinite(right.lowest) &&
        node_of(op).out().is_half())
      weaker = overflow_of(op, node_of(op), -right.lowest);
    if (!drifted && std::abs(got.peak() - right.peak()) > right.peak() / 10)
      drifted = {
          .code = drift_code, .reading = &op, .words = "is the first whose values are more than 10% off"};
  }
  return weaker.value_or(
      drifted.value_or(FirstFault{.code = drift_code, .words = "loses its precision step by step"}));
}

}  // namespace aneprof
