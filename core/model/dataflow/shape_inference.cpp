#include "core/model/dataflow/shape_inference.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_set>

#include "core/model/dataflow/computed_values.hpp"
#include "core/model/dataflow/shape_rules.hpp"

namespace aneprof {
namespace {

bool agree(const Shape& one, const Shape& other) {
  return std::ranges::equal(one, other,
                            [](std::int64_t a, std::int64_t b) { return a == b || a < 0 || b < 0; });
}

// Returns what the function gives, or nothing if an argument is unknown or shorter than the op needs.
template <class Function>
auto if_known(const Function& function) -> decltype(function()) {
  try {
    return function();
  } catch (const ShapeUnknown&) {
    return {};
  } catch (const std::out_of_range&) {
    return {};
  }
}

ResultShapes infer(const Node& node) {
  static const ShapeRules rules = [] {
    ShapeRules all = arithmetic_shape_rules();
    all.merge(layout_shape_rules());
    return all;
  }();
  const auto rule = rules.find(node.type());
  return rule == rules.end() ? ResultShapes() : if_known([&] { return rule->second(node); });
}

// coremltools leaves the condition out of the shape that it declares for a select, and carries that mistake
// into the ops that follow. Core ML accepts it. `loosely_declared` holds the ops that it has reached.
std::optional<ShapeFault> resolve(const Node& node, std::unordered_set<const Node*>& loosely_declared) {
  // A transposed convolution's `output_shape` overrides its padding.
  const ResultShapes shapes = node.has("output_shape") ? ResultShapes() : infer(node);
  for (std::size_t index = 0; index < std::min(shapes.size(), node.outputs.size()); ++index) {
    std::optional<Shape>& shape = node.outputs[index]->shape;
    const auto is_loose = [&](const auto& input) { return loosely_declared.contains(input.second->maker); };
    if (!shape) {
      shape = shapes[index];
    } else if (agree(*shape, shapes[index])) {
      std::ranges::transform(*shape, shapes[index], shape->begin(),
                             [](std::int64_t a, std::int64_t b) { return std::max(a, b); });
    } else if (node.type() == "select" || std::ranges::any_of(node.inputs, is_loose)) {
      shape = shapes[index];
      loosely_declared.insert(&node);
    } else {
      return ShapeFault{
          .node = &node,
          .what = fmt::format("declares the shape {}, and its arguments give {}", *shape, shapes[index]),
          .is_misdeclared = true};
    }
  }
  if (!node.outputs.empty())
    node.outputs.front()->computed = if_known([&] { return computed_values_of(node); });
  return std::nullopt;
}

}  // namespace

std::vector<ShapeFault> resolve_shapes(const Dataflow& graph, const InputShapes& inputs) {
  for (Flow* input : graph.inputs()) {
    const auto given = inputs.find(std::string(input->name));
    const bool fits =
        given != inputs.end() && (!input->declared.shape || agree(given->second, *input->declared.shape));
    input->shape = fits ? given->second : input->declared.shape;
  }
  std::vector<ShapeFault> faults;
  std::unordered_set<const Node*> loosely_declared;
  for (const Node& node : graph.nodes()) {
    if (node.operation->is_constant()) continue;
    for (Flow* output : node.outputs) {
      output->shape = output->declared.shape;
      output->computed.reset();
    }
    try {
      if (std::optional<ShapeFault> fault = resolve(node, loosely_declared))
        faults.push_back(std::move(*fault));
    } catch (const ShapeMismatch& mismatch) {
      faults.push_back({.node = &node, .what = mismatch.what()});
    }
  }
  return faults;
}

std::optional<Shape> inferred_shape(const Node& node) try {
  const ResultShapes shapes = infer(node);
  return shapes.empty() ? std::nullopt : std::optional(shapes.front());
} catch (const ShapeMismatch&) {
  return std::nullopt;
}

}  // namespace aneprof
