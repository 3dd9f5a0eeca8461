#include "core/model/graph/mask_value.hpp"

#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "core/text/among.hpp"

namespace aneprof {
namespace {

// Adding this much to a score removes the score from a softmax.
constexpr double mildest_penalty = -1000;

std::optional<bool> compare(const std::string& type, double x, double y) {
  if (type == "equal" || type == "not_equal") return (x == y) == (type == "equal");
  if (type == "greater" || type == "less_equal") return (x > y) == (type == "greater");
  if (type == "less" || type == "greater_equal") return (x < y) == (type == "less");
  return std::nullopt;
}

// Returns the op's result when one operand is filled with `value`, provided that the others are constants.
std::optional<double> evaluate(const GraphIndex& graph, const Use& use, double value) {
  const Operation& operation = *use.operation;
  const std::string& type = operation.type;
  if (use.parameter == "cond") return graph.number_of(operation, value != 0 ? "a" : "b");
  if (use.parameter != "x" && use.parameter != "y") return std::nullopt;
  if (is_among(type, {"cast", "expand_dims", "identity", "reshape", "slice_by_index", "squeeze", "tile",
                      "transpose"}))
    return value;
  if (type == "logical_not") return value == 0 ? 1 : 0;

  const std::optional<double> other = graph.number_of(operation, other_operand(use.parameter));
  if (!other) return std::nullopt;
  const auto [x, y] = use.parameter == "x" ? std::pair(value, *other) : std::pair(*other, value);
  if (type == "mul") return value == 0 ? 0 : x * y;
  if (type == "sub") return x - y;
  return compare(type, x, y);
}

bool leads_to_a_penalty(const GraphIndex& graph, std::string_view input, double filling) {
  std::vector<std::pair<std::string_view, double>> waiting = {{input, filling}};
  std::set<std::string_view> seen;
  while (!waiting.empty()) {
    const auto [name, value] = waiting.back();
    waiting.pop_back();
    if (value <= mildest_penalty) return true;
    for (const Use& use : graph.uses_of(name)) {
      const std::optional<double> result = evaluate(graph, use, value);
      if (result && seen.insert(use.operation->name()).second)
        waiting.emplace_back(use.operation->name(), *result);
    }
  }
  return false;
}

}  // namespace

double open_mask_value(const GraphIndex& graph, std::string_view input) {
  return leads_to_a_penalty(graph, input, 1) && !leads_to_a_penalty(graph, input, 0) ? 0 : 1;
}

bool hides_with_zeros(const GraphIndex& graph, std::string_view input) {
  return leads_to_a_penalty(graph, input, 0) && !leads_to_a_penalty(graph, input, 1);
}

}  // namespace aneprof
