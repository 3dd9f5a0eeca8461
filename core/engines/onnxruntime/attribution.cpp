#include "core/engines/onnxruntime/attribution.hpp"

#include <fmt/format.h>
#include <onnx.pb.h>

#include <algorithm>
#include <ranges>

#include "core/engines/onnxruntime/lowering/lowered_names.hpp"
#include "core/model/onnx/onnx_reader.hpp"
#include "core/stats/summary.hpp"

namespace aneprof {
namespace {

using onnx_format::Node;

// The longest fusion that ends in another op's name is a convolution with its scale, bias and activation.
constexpr int max_fused_nodes = 6;

// The CPU runs most float16 ops in float32, and the optimiser adds this prefix to the cast values.
std::string without_cast_prefix(const std::string& name) {
  constexpr std::string_view prefix = "InsertedPrecisionFreeCast_";
  return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

class SourceGraph {
 public:
  explicit SourceGraph(onnx_format::Graph& graph) {
    for_each_node(graph, [&](const Node& node) {
      if (!node.name().empty()) by_name_.emplace(node.name(), &node);
      for (const std::string& output : node.outputs()) {
        if (!output.empty()) by_output_.emplace(output, &node);
      }
    });
  }

  // Returns null for a node that the optimiser added, such as a change of layout.
  const Node* origin_of(const Node& optimised) const {
    const Node* anchor = find(by_output_, without_cast_prefix(first_output(optimised)));
    // The optimiser names a new node after an old node or value, with suffixes such as "_nchwc".
    for (std::string name = without_cast_prefix(optimised.name()); anchor == nullptr && !name.empty();) {
      anchor = by_name_.contains(name) ? find(by_name_, name) : find(by_output_, name);
      const std::size_t cut = name.find_last_of("_/");
      name.resize(cut == std::string::npos ? 0 : cut);
    }
    return anchor == nullptr || optimised.type().starts_with("Reorder")
               ? nullptr
               : main_node(*anchor, optimised.type());
  }

 private:
  using Index = std::map<std::string, const Node*>;

  static const Node* find(const Index& index, const std::string& key) {
    const auto found = index.find(key);
    return found == index.end() ? nullptr : found->second;
  }

  // Searches upstream, because a FusedConv has its activation's output but its time belongs to the Conv.
  const Node* main_node(const Node& anchor, const std::string& type) const {
    std::vector<const Node*> candidates = {&anchor};
    for (std::size_t next = 0; next < candidates.size() && next < max_fused_nodes; ++next) {
      const Node* node = candidates[next];
      if (type.ends_with(node->type()) || (type.ends_with("Gemm") && node->type() == "MatMul")) return node;
      for (const std::string& input : node->inputs()) {
        if (const Node* producer = find(by_output_, input)) candidates.push_back(producer);
      }
    }
    return &anchor;
  }

  Index by_name_;
  Index by_output_;
};

// Attributes a node that the optimiser added to the consumer of its output, or else to its input's producer.
void adopt_added_nodes(const std::vector<Node*>& nodes, std::map<const Node*, const Node*>& origins) {
  std::map<std::string, const Node*> origin_by_value;
  for (const Node* node : std::views::reverse(nodes)) {
    const Node*& origin = origins[node];
    if (origin == nullptr && node->type() != "ReorderOutput") origin = origin_by_value[first_output(*node)];
    for (const std::string& input : node->inputs()) {
      origin_by_value[input] = origin;
    }
  }
  origin_by_value.clear();
  for (const Node* node : nodes) {
    const Node*& origin = origins[node];
    if (origin == nullptr && !node->inputs().empty()) origin = origin_by_value[node->inputs(0)];
    origin_by_value[first_output(*node)] = origin;
  }
}

}  // namespace

const std::string& first_output(const Node& node) {
  // An optional output that nothing reads has an empty name.
  const auto named = std::ranges::find_if_not(node.outputs(), &std::string::empty);
  return named == node.outputs().end() ? node.type() : *named;
}

Attribution::Attribution(onnx_format::Graph& source, onnx_format::Graph& optimised,
                         OperationOfValue operation_of) {
  const SourceGraph source_graph(source);
  std::vector<Node*> nodes;
  std::map<const Node*, const Node*> origins;
  std::map<const Node*, const Node*> parents;
  for_each_node(optimised, [&](Node& node) {
    nodes.push_back(&node);
    origins[&node] = source_graph.origin_of(node);
    for (const onnx_format::Attribute& attribute : node.attributes()) {
      for (const Node& child : attribute.graph().nodes()) {
        parents[&child] = &node;
      }
    }
  });
  adopt_added_nodes(nodes, origins);

  const auto operation_name = [&](const Node* node) -> std::string {
    const Node* origin = origins[node];
    if (origin == nullptr) return "";
    return operation_of == nullptr ? first_output(*origin) : operation_of(first_output(*origin));
  };
  for (Node* node : nodes) {
    node->set_name(fmt::format("node{}", owners_.size()));
    owners_[node->name()] = {.operation = operation_name(node),
                             .enclosing_operation = operation_name(parents[node])};
  }
}

void Attribution::assign_times(const NodeTimes& runs, std::vector<OperationResult>& operations) const {
  std::map<std::string, std::vector<double>> times_by_run;
  const auto add = [&](const std::string& operation, std::size_t run, double time) {
    times_by_run.try_emplace(operation, runs.size()).first->second[run] += time;
  };
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const auto& [node, time] : runs[run]) {
      // Nodes that the runtime adds while loading have no owner.
      const auto owner = owners_.find(node);
      if (owner == owners_.end()) continue;
      add(owner->second.operation, run, time);
      add(owner->second.enclosing_operation, run, -time);
    }
  }

  double total = 0;
  for (OperationResult& operation : operations) {
    if (const auto times =
            times_by_run.extract(qualified_name(operation.stage.value_or(""), operation.name))) {
      operation.time_ms = std::max(median(times.mapped()), 0.0);
      total += *operation.time_ms;
    }
  }
  for (OperationResult& operation : operations) {
    if (operation.time_ms && total > 0) operation.cost_percent = 100 * (*operation.time_ms / total);
  }
}

}  // namespace aneprof
