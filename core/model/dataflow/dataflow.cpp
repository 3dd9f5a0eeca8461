#include "core/model/dataflow/dataflow.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <unordered_set>
#include <utility>
#include <variant>

namespace aneprof {
namespace {

const Flow& absent_flow() {
  static const Flow absent;
  return absent;
}

// The search gives up after a few hundred ops, so that a rule which runs it for every op stays linear.
bool search(std::vector<const Node*> level, const NodeTest& is_sought, int steps, const NodeTest& is_passable,
            const std::function<void(const Node&, std::vector<const Node*>&)>& add_neighbours) {
  constexpr std::size_t most_visits = 256;
  std::unordered_set<const Node*> seen;
  for (int step = 0; step < steps && !level.empty(); ++step) {
    for (const Node* node : std::exchange(level, {})) {
      if (seen.size() == most_visits) return false;
      if (node == nullptr || !seen.insert(node).second) continue;
      if (is_sought(*node)) return true;
      if (!is_passable || is_passable(*node)) add_neighbours(*node, level);
    }
  }
  return false;
}

void add_users(const Flow& flow, std::vector<const Node*>& nodes) {
  constexpr std::size_t most_users = 256;
  for (const NodeUse& use : flow.uses | std::views::take(most_users)) {
    nodes.push_back(use.node);
  }
}

}  // namespace

std::int64_t Flow::size(std::int64_t axis) const {
  if (!shape || axis < -rank() || axis >= rank()) return unknown_size;
  return (*shape)[axis < 0 ? axis + rank() : axis];
}

std::optional<double> Flow::elements() const {
  if (!shape) return std::nullopt;
  double count = 1;
  for (const std::int64_t one : *shape) {
    if (one < 0) return std::nullopt;
    count *= static_cast<double>(one);
  }
  return count;
}

bool Flow::is_flexible() const {
  return exists && (!declared.shape || std::ranges::count(*declared.shape, unknown_size) > 0);
}

std::vector<double> Flow::numbers() const {
  // This is enough for the mask of 1,024 tokens.
  constexpr double most_values = 1 << 20;
  if (computed) return *computed;
  if (literal == nullptr || elements().value_or(HUGE_VAL) > most_values) return {};
  if (const auto* tensor = std::get_if<Tensor>(&literal->content)) return tensor->numbers();
  if (!std::holds_alternative<BlobLocation>(literal->content)) return {};
  try {
    return weights->load(*literal).numbers();
  } catch (const Error&) {
    // A prediction needs no weights, and the model's description already says what is wrong with them.
    return {};
  }
}

std::optional<double> Flow::number() const {
  if (elements() != 1) return std::nullopt;
  const std::vector<double> values = numbers();
  return values.size() == 1 ? std::optional(values.front()) : std::nullopt;
}

Shape Flow::integers() const {
  Shape whole;
  for (const double value : numbers()) {
    if (std::isnan(value)) return {};
    whole.push_back(static_cast<std::int64_t>(std::clamp<double>(value, INT32_MIN, INT32_MAX)));
  }
  return whole;
}

std::int64_t Flow::integer(std::int64_t fallback) const {
  const Shape values = elements() == 1 ? integers() : Shape();
  return values.empty() ? fallback : values.front();
}

std::string Flow::text() const {
  const auto* texts = literal != nullptr ? std::get_if<std::vector<std::string>>(&literal->content) : nullptr;
  return texts != nullptr && !texts->empty() ? texts->front() : "";
}

const Node& Flow::made_by() const {
  static const Node none;
  return maker != nullptr ? *maker : none;
}

const Flow& Flow::source() const {
  const Flow* flow = this;
  while (only_rearranges(flow->made_by()) && flow->maker->has("x")) {
    flow = &flow->maker->in("x");
  }
  return *flow;
}

const Flow& Node::in(std::string_view parameter) const {
  for (const auto& [name, flow] : inputs) {
    if (name == parameter) return *flow;
  }
  return absent_flow();
}

std::vector<const Flow*> Node::all(std::string_view parameter) const {
  std::vector<const Flow*> flows;
  for (const auto& [name, flow] : inputs) {
    if (name == parameter) flows.push_back(flow);
  }
  return flows;
}

const Flow& Node::out(std::size_t index) const {
  return index < outputs.size() ? *outputs[index] : absent_flow();
}

bool only_rearranges(const Node& node) {
  return node.is({"cast", "expand_dims", "identity", "reshape", "squeeze", "tile", "transpose"});
}

std::vector<NodeUse> final_uses(const Flow& flow) {
  std::vector<NodeUse> found;
  for (std::vector<const Flow*> pending = {&flow}; !pending.empty();) {
    const Flow* next = pending.back();
    pending.pop_back();
    for (const NodeUse& use : next->uses) {
      if (only_rearranges(*use.node) && &use.node->in("x") == next) {
        pending.push_back(&use.node->out());
      } else {
        found.push_back(use);
      }
    }
  }
  return found;
}

bool leads_to(const Flow& flow, const NodeTest& is_sought, int steps, const NodeTest& is_passable) {
  std::vector<const Node*> users;
  add_users(flow, users);
  return search(users, is_sought, steps, is_passable, [](const Node& node, std::vector<const Node*>& next) {
    for (const Flow* output : node.outputs) {
      add_users(*output, next);
    }
  });
}

bool comes_from(const Flow& flow, const NodeTest& is_sought, int steps, const NodeTest& is_passable) {
  return search({flow.maker}, is_sought, steps, is_passable,
                [](const Node& node, std::vector<const Node*>& next) {
                  for (const auto& [parameter, input] : node.inputs) {
                    if (!input->is_constant) next.push_back(input->maker);
                  }
                });
}

Dataflow::Dataflow(const Block& body, Weights& weights) : weights_(weights) {
  outputs_ = add_block(body, nullptr);
}

Flow& Dataflow::define(const Variable& variable, const Node* maker) {
  Flow& flow = flows_.emplace_back(Flow{.name = variable.name,
                                        .declared = variable.type,
                                        .shape = variable.type.shape,
                                        .maker = maker,
                                        .exists = true,
                                        .weights = &weights_});
  if (!scopes_.back().insert_or_assign(variable.name, &flow).second)
    repeated_.push_back({.name = variable.name, .node = maker});
  return flow;
}

Flow* Dataflow::find(const std::string& name, const Node* user) {
  for (const auto& scope : std::views::reverse(scopes_)) {
    if (const auto found = scope.find(name); found != scope.end()) return found->second;
  }
  undefined_.push_back({.name = name, .node = user});
  return &flows_.emplace_back(Flow{.name = name, .exists = true});
}

Flow& Dataflow::inline_constant(const Constant& constant) {
  return flows_.emplace_back(Flow{.declared = constant.type,
                                  .shape = constant.type.shape,
                                  .exists = true,
                                  .is_constant = true,
                                  .is_fixed = true,
                                  .literal = &constant,
                                  .weights = &weights_});
}

std::vector<const Flow*> Dataflow::add_block(const Block& block, const Node* parent) {
  scopes_.emplace_back();
  for (const Variable& input : block.inputs) {
    Flow& flow = define(input, nullptr);
    flow.is_input = parent == nullptr;
    if (flow.is_input) inputs_.push_back(&flow);
  }
  for (const Operation& operation : block.operations) {
    add_operation(operation, parent);
  }
  std::vector<const Flow*> results;
  for (const std::string& name : block.outputs) {
    Flow* flow = find(name, parent);
    results.push_back(flow);
    if (parent == nullptr) flow->is_output = true;
    if (parent != nullptr) flow->uses.push_back({.node = parent});
  }
  scopes_.pop_back();
  return results;
}

void Dataflow::add_operation(const Operation& operation, const Node* parent) {
  Node& node = nodes_.emplace_back(Node{.operation = &operation, .parent = parent});
  const auto link = [&](std::string_view parameter, Flow& flow) {
    flow.uses.push_back({.node = &node, .parameter = parameter});
    node.inputs.emplace_back(parameter, &flow);
  };
  for (const auto& [parameter, arguments] : operation.inputs) {
    for (const Argument& argument : arguments) {
      const auto* constant = std::get_if<Constant>(&argument);
      link(parameter,
           constant != nullptr ? inline_constant(*constant) : *find(std::get<std::string>(argument), &node));
    }
  }
  // Before iOS 18, a compressed weight's parameters are attributes.
  if (operation.is_constant() && operation.type != "const") {
    for (const auto& [parameter, constant] : operation.attributes) {
      link(parameter, inline_constant(constant));
    }
  }
  for (const Block& block : operation.blocks) {
    node.block_results.push_back(add_block(block, &node));
  }
  const bool is_fixed =
      operation.blocks.empty() && !operation.type.starts_with("random_") &&
      std::ranges::all_of(node.inputs, [](const auto& input) { return input.second->is_fixed; });
  for (const Variable& output : operation.outputs) {
    Flow& flow = define(output, &node);
    flow.is_constant = operation.is_constant();
    flow.is_fixed = flow.is_constant || is_fixed;
    if (operation.type == "const") flow.literal = operation.attribute("val");
    node.outputs.push_back(&flow);
  }
}

}  // namespace aneprof
