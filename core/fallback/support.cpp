#include "core/fallback/support.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace aneprof {
namespace {

// A finding is the value that made a rule's test match, as its message quotes it. Nullopt means no match.
using Finding = std::optional<std::string>;

bool contains(const auto& values, const auto& value) {
  return std::ranges::find(values, value) != values.end();
}

Finding found_if(bool holds) {
  return holds ? Finding("") : std::nullopt;
}

const TensorFacts* find_variable(const OpFacts& op, const auto& fits) {
  for (const std::vector<TensorFacts>* tensors : {&op.inputs, &op.outputs}) {
    const auto found = std::ranges::find_if(
        *tensors, [&](const TensorFacts& tensor) { return !tensor.is_constant && fits(tensor); });
    if (found != tensors->end()) return &*found;
  }
  return nullptr;
}

// The Neural Engine sees five axes (NDCHW). The third-last axis is the channels, unless the rank is five.
Finding oversized_tensor(const OpFacts& op, std::int64_t limit, bool only_spatial) {
  const TensorFacts* tensor = find_variable(op, [&](const TensorFacts& one) {
    if (!only_spatial) return !one.shape.empty() && std::ranges::max(one.shape) > limit;
    return std::max({one.size_from_end(1), one.size_from_end(2),
                     one.shape.size() == 5 ? one.size_from_end(3) : 1}) > limit;
  });
  if (tensor == nullptr) return std::nullopt;
  const bool has_depth = tensor->shape.size() == 5;
  return fmt::format("N{}D{}C{}H{}W{}", tensor->size_from_end(has_depth ? 5 : 4),
                     has_depth ? tensor->size_from_end(3) : 1, tensor->size_from_end(has_depth ? 4 : 3),
                     tensor->size_from_end(2), tensor->size_from_end(1));
}

// A stride of n lets the compiler split a kernel into n narrower kernels.
Finding oversized_kernel(const OpFacts& op, const SupportRule& rule, bool divide_by_strides) {
  const TensorFacts kernel{.shape = op.kernel};
  const TensorFacts strides{.shape = divide_by_strides ? op.strides : Shape()};
  const auto size = [&](std::size_t place) {
    return ((kernel.size_from_end(place) - 1) / strides.size_from_end(place)) + 1;
  };
  const std::int64_t widest = size(2) == 1 ? rule.row_limit.value_or(rule.limit) : rule.limit;
  const bool is_over = size(1) > widest || size(2) > rule.height_limit.value_or(size(2));
  return is_over ? Finding(std::to_string(kernel.size_from_end(1))) : std::nullopt;
}

bool has_a_large_prime_factor(std::int64_t number) {
  for (const std::int64_t factor : {2, 3}) {
    while (number % factor == 0) {
      number /= factor;
    }
  }
  return number > 1;
}

Finding apply_test(const SupportRule& rule, const OpFacts& op) {
  const auto has_type = [&](const TensorFacts& tensor) { return facts_of(tensor.type).name == rule.dtype; };
  const TensorFacts& parameter = op.input(rule.parameter);
  const bool is_strided = !op.strides.empty() && std::ranges::max(op.strides) > 1;
  switch (rule.test) {
    case RuleTest::always: return "";
    case RuleTest::variable_type: return found_if(find_variable(op, has_type) != nullptr);
    case RuleTest::output_type: return found_if(std::ranges::any_of(op.outputs, has_type));
    case RuleTest::variable_parameter_type: return found_if(has_type(parameter) && !parameter.is_constant);
    case RuleTest::parameter_type: return found_if(has_type(parameter));
    case RuleTest::size_over: return oversized_tensor(op, rule.limit, false);
    case RuleTest::spatial_size_over: return oversized_tensor(op, rule.limit, true);
    case RuleTest::kernel_over:
      return is_strided && op.type() == "conv" ? std::nullopt : oversized_kernel(op, rule, false);
    case RuleTest::strided_kernel_over:
      return is_strided ? oversized_kernel(op, rule, rule.cause.has_value()) : std::nullopt;
    case RuleTest::inner_size_over: {
      const std::int64_t size = op.input("x").size_from_end(op.transposes_x ? 2 : 1);
      return size > rule.limit ? Finding(fmt::format("{:.0f}", 2 * static_cast<double>(size))) : std::nullopt;
    }
    case RuleTest::spans_input:
      return found_if(!op.kernel.empty() && op.kernel.back() > rule.limit &&
                      op.kernel.back() == op.input("x").size_from_end(1));
    case RuleTest::wide_kernel_with_prime_stride:
      return found_if(is_strided && !op.kernel.empty() && op.kernel.back() > rule.limit &&
                      has_a_large_prime_factor(op.strides.back()));
    case RuleTest::steps_backwards: return found_if(op.steps_backwards);
    case RuleTest::leaves_state: return found_if(op.is_read);
  }
  return std::nullopt;
}

// Confidence falls by a step for each remove from the chip that gave the evidence.
Confidence confidence_on(const SupportRule& rule, Chip chip) {
  const auto lower = [](Confidence confidence) {
    return confidence == Confidence::high ? Confidence::medium : Confidence::low;
  };
  const Chip ruling = ruling_chip_of(chip);
  if (rule.seen_on && contains(*rule.seen_on, chip)) return rule.confidence;
  const Confidence on_the_ruling_chip =
      !rule.seen_on || contains(*rule.seen_on, ruling) ? rule.confidence : lower(rule.confidence);
  return chip == ruling ? on_the_ruling_chip : lower(on_the_ruling_chip);
}

}  // namespace

Support judge_support(const OpFacts& op, PredictionTarget target) {
  Support support;
  for (const SupportRule& rule : support_rules()) {
    const bool is_settled = support.rule != nullptr;
    if ((is_settled && !rule.cause) || !contains(rule.chips, ruling_chip_of(target.chip)) ||
        target.ios_version >= rule.before_ios.value_or(INT32_MAX) || contains(rule.except_ops, op.type()) ||
        !(rule.ops.empty() || contains(rule.ops, op.type())))
      continue;
    const Finding finding = apply_test(rule, op);
    if (!finding) continue;
    if (!is_settled) {
      support.rule = &rule;
      support.confidence = confidence_on(rule, target.chip);
      if (rule.message)
        support.message = boost::replace_all_copy(boost::replace_all_copy(*rule.message, "{found}", *finding),
                                                  "{op}", op.type());
    }
    if (!rule.cause) break;
    if (!contains(support.causes, *rule.cause)) support.causes.push_back(*rule.cause);
  }
  return support;
}

}  // namespace aneprof
