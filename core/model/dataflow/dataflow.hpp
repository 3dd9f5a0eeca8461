#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/model/graph/weights.hpp"
#include "core/text/among.hpp"

namespace aneprof {

struct Node;

struct NodeUse {
  const Node* node;
  std::string_view parameter;
};

// A flow is one value of a function: an input, a constant, or the result of an op. Its methods never throw.
// They answer "unknown" for a flow that does not exist, so that a caller can follow a chain without checks.
struct Flow {
  std::string_view name;
  ValueType declared;
  // This starts as the declared shape. resolve_shapes() fills in the sizes that follow from the inputs.
  std::optional<Shape> shape;
  const Node* maker = nullptr;
  std::vector<NodeUse> uses;
  bool exists = false;
  bool is_constant = false;
  // This is also true for the result of ops that read nothing but constants.
  bool is_fixed = false;
  bool is_input = false;
  bool is_output = false;
  const Constant* literal = nullptr;
  Weights* weights = nullptr;
  // resolve_shapes() sets this for a short vector that is computed from shapes. NaN stands for unknown.
  std::optional<std::vector<double>> computed;

  DataType type() const { return declared.element; }
  bool is_half() const { return type() == DataType::float16; }
  bool is_variable() const { return exists && !is_constant; }
  // Both return unknown_size for what is unknown. A negative axis counts from the end.
  std::int64_t rank() const { return shape ? std::ssize(*shape) : unknown_size; }
  std::int64_t size(std::int64_t axis) const;
  // Returns nullopt unless every size is known.
  std::optional<double> elements() const;
  // Returns whether the model leaves a size open, whatever the inputs make of it.
  bool is_flexible() const;

  // Returns an empty list unless the values are known. Those of a large constant count as unknown.
  std::vector<double> numbers() const;
  std::optional<double> number() const;
  // Returns an empty list unless every value is known. The values are clamped to the range of an int32.
  Shape integers() const;
  std::int64_t integer(std::int64_t fallback) const;
  bool flag() const { return integer(0) != 0; }
  std::string text() const;

  // Returns a node without a type, inputs or outputs if no op makes the flow.
  const Node& made_by() const;
  // Follows the flow back through the ops that only convert or rearrange it.
  const Flow& source() const;
};

struct Node {
  const Operation* operation = nullptr;
  // This is the op whose block contains this op.
  const Node* parent = nullptr;
  std::vector<std::pair<std::string_view, const Flow*>> inputs;
  std::vector<Flow*> outputs;
  std::vector<std::vector<const Flow*>> block_results;

  std::string_view type() const { return operation != nullptr ? operation->type : std::string_view(); }
  bool is(std::initializer_list<std::string_view> types) const { return is_among(type(), types); }
  bool has(std::string_view parameter) const { return in(parameter).exists; }
  const Flow& in(std::string_view parameter) const;
  std::vector<const Flow*> all(std::string_view parameter) const;
  const Flow& out(std::size_t index = 0) const;
};

// Returns whether an op passes its input `x` on with another type or layout.
bool only_rearranges(const Node& node);

// Returns the uses of a flow, looking through the ops that only convert or rearrange it.
std::vector<NodeUse> final_uses(const Flow& flow);

// Both searches go through at most `steps` ops, and through none that `is_passable` refuses.
using NodeTest = std::function<bool(const Node&)>;
bool leads_to(const Flow& flow, const NodeTest& is_sought, int steps, const NodeTest& is_passable = nullptr);
bool comes_from(const Flow& flow, const NodeTest& is_sought, int steps,
                const NodeTest& is_passable = nullptr);

// Links each op of a function to the ops that feed it and use it. It accepts a function that Core ML would
// refuse, and lists what is wrong with its names. The block and the weights must outlive it.
class Dataflow {
 public:
  struct NameFault {
    std::string name;
    // This is null if the name is one of the function's own inputs or outputs.
    const Node* node = nullptr;
  };

  Dataflow(const Block& body, Weights& weights);
  Dataflow(const Dataflow&) = delete;
  Dataflow& operator=(const Dataflow&) = delete;
  ~Dataflow() = default;

  // The list is in the program's order, and includes constants and the ops of nested blocks.
  const std::deque<Node>& nodes() const { return nodes_; }
  const std::vector<Flow*>& inputs() const { return inputs_; }
  const std::vector<const Flow*>& outputs() const { return outputs_; }
  const std::vector<NameFault>& undefined_names() const { return undefined_; }
  const std::vector<NameFault>& repeated_names() const { return repeated_; }

 private:
  Flow& define(const Variable& variable, const Node* maker);
  Flow* find(const std::string& name, const Node* user);
  Flow& inline_constant(const Constant& constant);
  std::vector<const Flow*> add_block(const Block& block, const Node* parent);
  void add_operation(const Operation& operation, const Node* parent);

  Weights& weights_;
  std::deque<Flow> flows_;
  std::deque<Node> nodes_;
  std::vector<std::unordered_map<std::string_view, Flow*>> scopes_;
  std::vector<Flow*> inputs_;
  std::vector<const Flow*> outputs_;
  std::vector<NameFault> undefined_;
  std::vector<NameFault> repeated_;
};

}  // namespace aneprof
