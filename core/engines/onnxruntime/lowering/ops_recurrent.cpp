#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

std::string activation(const OpContext& op, const std::string& parameter, const std::string& fallback) {
  static const std::map<std::string, std::string> names = {
      {"relu", "Relu"}, {"sigmoid", "Sigmoid"}, {"tanh", "Tanh"}};
  const std::string name = op.text(parameter, fallback);
  if (!names.contains(name)) throw UnsupportedUse(fmt::format("with {} {:?}", parameter, name));
  return names.at(name);
}

// MIL stacks the gates as input, forget, output, cell. ONNX swaps the second and the third.
Value in_onnx_gate_order(OpContext& op, const std::string& parameter, std::int64_t gate_count) {
  std::vector<Value> gates =
      op.node("Split", {op.input(parameter)}, {{"num_outputs", gate_count}}, gate_count);
  std::swap(gates[1], gates[2]);
  return op.node("Concat", gates, {{"axis", 0}});
}

// One parameter of every direction, under a new first axis. Empty if no direction has it.
Value for_all_directions(OpContext& op, const std::string& parameter, std::int64_t directions,
                         std::int64_t gate_count) {
  std::vector<std::string> names = {parameter, parameter + "_back"};
  names.resize(directions);
  const auto given = std::ranges::find_if(names, [&](const std::string& name) { return op.has(name); });
  if (given == names.end()) return {};
  std::vector<Value> parts;
  for (const std::string& name : names) {
    const Value part =
        op.has(name) ? in_onnx_gate_order(op, name, gate_count) : op.filled(op.shape(*given), 0);
    parts.push_back(op.node("Unsqueeze", {part, op.list({0})}));
  }
  return op.node("Concat", parts, {{"axis", 0}});
}

// MIL keeps a state as [batch, directions * hidden], and ONNX as [directions, batch, hidden].
Value split_directions(OpContext& op, const std::string& state, std::int64_t directions) {
  return op.node("Transpose", {op.node("Reshape", {op.input(state), op.list({0, directions, -1})})},
                 {{"perm", Integers{1, 0, 2}}});
}

Value join_directions(OpContext& op, const Value& state) {
  return op.node("Reshape", {op.node("Transpose", {state}, {{"perm", Integers{1, 0, 2}}}), op.list({0, -1})});
}

Value output_sequence(OpContext& op, const Value& steps, const std::string& direction) {
  const Value by_batch = op.node("Transpose", {steps}, {{"perm", Integers{0, 2, 1, 3}}});
  Value sequence = op.node("Reshape", {by_batch, op.list({0, 0, -1})});
  if (direction != "reverse") return sequence;
  // Core ML gives a reversed layer's steps in the order that it computed them.
  const Value last = op.list({-1});
  return op.node("Slice",
                 {sequence, last, op.list({std::numeric_limits<std::int64_t>::min()}), op.list({0}), last});
}

Lowered lstm(OpContext& op) {
  // MIL clips the cell state, and ONNX the gates' inputs.
  if (op.has("clip")) throw UnsupportedUse("with clip");
  if (op.rank("weight_hh") != 2) op.refuse_as_malformed("needs a matrix as weight_hh");
  const std::string direction = op.text("direction", "forward");
  const std::int64_t directions = direction == "bidirectional" ? 2 : 1;
  const std::int64_t hidden_size = op.shape("weight_hh").back();

  std::vector<std::string> activations;
  for (std::int64_t index = 0; index < directions; ++index) {
    activations.push_back(activation(op, "recurrent_activation", "sigmoid"));
    activations.push_back(activation(op, "cell_activation", "tanh"));
    activations.push_back(activation(op, "activation", "tanh"));
  }
  // ONNX has a second bias, for the recurrent weights.
  Value bias = for_all_directions(op, "bias", directions, 4);
  if (!bias.empty())
    bias = op.node("Concat", {bias, op.filled({directions, 4 * hidden_size}, 0)}, {{"axis", 1}});

  const std::vector<Value> outputs =
      op.node("LSTM",
              {op.input("x"), for_all_directions(op, "weight_ih", directions, 4),
               for_all_directions(op, "weight_hh", directions, 4), bias, Value(),
               split_directions(op, "initial_h", directions), split_directions(op, "initial_c", directions),
               for_all_directions(op, "peephole", directions, 3)},
              {{"direction", direction}, {"hidden_size", hidden_size}, {"activations", activations}}, 3);

  const Value hidden = join_directions(op, outputs[1]);
  const Value steps = op.flag("output_sequence") ? output_sequence(op, outputs[0], direction)
                                                 : op.node("Unsqueeze", {hidden, op.list({0})});
  return std::vector{steps, hidden, join_directions(op, outputs[2])};
}

}  // namespace

OpTable recurrent_ops() {
  return {{"lstm", lstm}};
}

}  // namespace aneprof
