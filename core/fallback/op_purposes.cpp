#include "core/fallback/op_purposes.hpp"

#include <algorithm>

#include "core/model/graph/input_roles.hpp"

namespace aneprof {
namespace {

Purpose purpose_of(InputRole role) {
  switch (role) {
    case InputRole::indices: return Purpose::index;
    case InputRole::mask:
    case InputRole::additive_mask: return Purpose::mask;
    case InputRole::position:
    case InputRole::length: return Purpose::position;
    case InputRole::default_value: break;
  }
  return Purpose::other;
}

Purpose purpose_of(const Node& node, const std::unordered_map<const Flow*, Purpose>& carried) {
  if (node.type() == "shape") return Purpose::shape;
  Purpose purpose = Purpose::other;
  for (const auto& [parameter, input] : node.inputs) {
    if (carried.contains(input)) purpose = std::max(purpose, carried.at(input));
  }
  return node.type() == "cumsum" && purpose == Purpose::mask ? Purpose::position : purpose;
}

// Floating values stop being a mask or a position once they are looked up in a table, or meet other data.
bool keeps_its_purpose(const Node& node, const std::unordered_map<const Flow*, Purpose>& carried) {
  return !node.type().starts_with("gather") && std::ranges::all_of(node.inputs, [&](const auto& input) {
    return input.second->is_fixed || carried.contains(input.second);
  });
}

}  // namespace

Purposes find_purposes(const StageFlow& stage) {
  const auto is_int32 = [](const Flow* flow) {
    return flow->type() == DataType::int32 && !flow->is_constant;
  };
  Purposes purposes;
  if (std::ranges::none_of(stage.graph.inputs(), is_int32) &&
      std::ranges::none_of(stage.graph.nodes(), [&](const Node& node) { return is_int32(&node.out()); }))
    return purposes;
  std::vector<Feature> inputs = stage.signature.inputs;
  find_input_roles(stage.function.body, inputs);

  std::unordered_map<const Flow*, Purpose> carried;
  for (const Flow* input : stage.graph.inputs()) {
    const auto feature = std::ranges::find(inputs, input->name, &Feature::name);
    if (feature != inputs.end() && feature->values) carried[input] = purpose_of(feature->values->role);
  }
  for (const Node& node : stage.graph.nodes()) {
    const Purpose purpose = purpose_of(node, carried);
    if (purpose == Purpose::other) continue;
    purposes[&node] = purpose;
    for (const Flow* output : node.outputs) {
      if (!is_floating(output->type()) || (purpose != Purpose::shape && keeps_its_purpose(node, carried)))
        carried[output] = purpose;
    }
  }
  return purposes;
}

}  // namespace aneprof
