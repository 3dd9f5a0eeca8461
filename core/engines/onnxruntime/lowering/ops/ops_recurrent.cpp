#include <algorithm>
#include <map>

#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

Term activate(const Term& x, const std::string& name) {
  if (name == "linear") return x;
  if (name == "relu") return x.apply("Relu");
  if (name == "sigmoid") return x.apply("Sigmoid");
  // Alpha and beta take their usual values: 0.2 and 0.5 for the hard sigmoid, and 1 and 1 for scaled_tanh.
  if (name == "hard_sigmoid" || name == "sigmoid_hard") return x.apply("HardSigmoid");
  if (name == "tanh" || name == "scaled_tanh") return x.apply("Tanh");
  throw UnsupportedUse(fmt::format("with the activation {:?}", name));
}

Term project(const Term& x, const Term& weight, const Term& bias = {}) {
  const Term product = x.apply("MatMul", {weight.transpose({1, 0})});
  return bias.is_absent() ? product : product + bias;
}

// A cell maps the states and one step's input to the next states. The first state is also the step's output.
using Cell = std::function<std::vector<Term>(const std::vector<Term>& states, const Term& input)>;

// Returns the outputs of all steps, followed by the final states.
std::vector<Term> scan(OpContext& op, const Term& steps, std::vector<Term> states, const Cell& cell) {
  const std::size_t count = states.size() + 1;
  const Subgraph body = op.subgraph(std::vector(count, ValueType{.element = DataType::float32}),
                                    [&](const std::vector<Term>& given) {
                                      std::vector<Term> next = cell(given, given.back());
                                      next.push_back(next.front());
                                      return next;
                                    });
  states.push_back(steps);
  std::vector<Term> results = op.node("Scan", states, {{"body", body}, {"num_scan_inputs", 1}},
                                      std::vector(count, DataType::float32));
  std::ranges::rotate(results, results.end() - 1);
  return results;
}

// Core ML gives a reversed layer's steps in the order that it computed them.
Term steps_in_order(OpContext& op) {
  return op.choice("direction", {"forward", "reverse"}) == "reverse" ? op.input("x").reversed({0})
                                                                     : op.input("x");
}

std::vector<Term> as_asked(OpContext& op, std::vector<Term> results) {
  if (!op.flag("output_sequence")) results[0] = results[1].unsqueeze({0});
  return results;
}

Lowered rnn(OpContext& op) {
  const Term inputs = project(steps_in_order(op), op.input("weight_ih"), op.optional_input("bias"));
  return as_asked(
      op, scan(op, inputs, {op.input("initial_h")}, [&](const std::vector<Term>& states, const Term& input) {
        return std::vector{
            activate(input + project(states[0], op.input("weight_hh")), op.text("activation", "tanh"))};
      }));
}

// The gate order is reset, output, update. With `reset_after`, as in PyTorch, `bias` is the recurrent bias.
Lowered gru(OpContext& op) {
  const bool resets_after = op.flag("reset_after");
  Term inputs = project(steps_in_order(op), op.input("weight_ih"), op.optional_input("input_bias"));
  if (!resets_after && op.has("bias")) inputs = inputs + op.input("bias");
  const std::vector<Term> weights = op.input("weight_hh").split(3, 0);
  const std::vector<Term> biases =
      resets_after && op.has("bias") ? op.input("bias").split(3, 0) : std::vector<Term>(3);
  const auto cell = [&](const std::vector<Term>& states, const Term& input) {
    const Term& hidden = states[0];
    const std::vector<Term> parts = input.split(3, -1);
    const auto gate = [&](std::size_t index) {
      return activate(parts[index] + project(hidden, weights[index], biases[index]),
                      op.text("recurrent_activation", "sigmoid"));
    };
    const Term recalled = resets_after ? gate(0) * project(hidden, weights[1], biases[1])
                                       : project(gate(0) * hidden, weights[1]);
    const Term candidate = activate(parts[1] + recalled, op.text("activation", "tanh"));
    return std::vector{candidate + (gate(2) * (hidden - candidate))};
  };
  return as_asked(op, scan(op, inputs, {op.input("initial_h")}, cell));
}

// Holds the inputs for one direction of an LSTM. The gate order is input, forget, output, cell.
struct LstmPass {
  Term steps;
  Term hidden;
  Term cell;
  Term input_weight;
  Term recurrent_weight;
  Term bias;
  Term peephole;
};

std::vector<std::string> activations_of(const OpContext& op) {
  return {op.text("recurrent_activation", "sigmoid"), op.text("cell_activation", "tanh"),
          op.text("activation", "tanh")};
}

std::vector<Term> step_by_step(OpContext& op, const LstmPass& pass) {
  const std::vector<std::string> activations = activations_of(op);
  const std::vector<Term> peepholes =
      pass.peephole.is_absent() ? std::vector<Term>() : pass.peephole.split(3, 0);
  const auto step = [&](const std::vector<Term>& states, const Term& input) {
    const std::vector<Term> sums = (input + project(states[0], pass.recurrent_weight)).split(4, -1);
    const auto gate = [&](std::size_t index, const Term& cell) {
      return activate(peepholes.empty() ? sums[index] : sums[index] + (peepholes[index] * cell),
                      activations[0]);
    };
    Term cell = (gate(1, states[1]) * states[1]) + (gate(0, states[1]) * activate(sums[3], activations[1]));
    if (op.has("clip")) cell = cell.clipped(-op.number("clip"), op.number("clip"));
    return std::vector{gate(2, cell) * activate(cell, activations[2]), cell};
  };
  return scan(op, project(pass.steps, pass.input_weight, pass.bias), {pass.hidden, pass.cell}, step);
}

// ONNX swaps the second and third gates, and has a leading axis for the direction.
Term in_onnx_order(const Term& parameter, std::int64_t gate_count) {
  if (parameter.is_absent()) return parameter;
  std::vector<Term> gates = parameter.split(gate_count, 0);
  std::swap(gates[1], gates[2]);
  return concat(gates).unsqueeze({0});
}

// Prefers ONNX's far faster LSTM, but not with `clip`: ONNX clips the gates' inputs, and MIL clips the cell.
std::vector<Term> run_lstm(OpContext& op, const LstmPass& pass) {
  static const std::map<std::string, std::string> native = {
      {"relu", "Relu"}, {"sigmoid", "Sigmoid"}, {"tanh", "Tanh"}};
  std::vector<std::string> activations = activations_of(op);
  if (op.has("clip") ||
      !std::ranges::all_of(activations, [](const std::string& name) { return native.contains(name); }))
    return step_by_step(op, pass);
  std::ranges::transform(activations, activations.begin(),
                         [](const std::string& name) { return native.at(name); });
  // ONNX's LSTM takes a second bias for the recurrent weights, which is filled with zeros.
  const Term bias = in_onnx_order(pass.bias, 4);
  const std::vector<Term> results =
      op.node("LSTM",
              {pass.steps, in_onnx_order(pass.input_weight, 4), in_onnx_order(pass.recurrent_weight, 4),
               bias.is_absent() ? bias : concat({bias, op.scalar(0).expand(bias.shape())}, 1), Term(),
               pass.hidden.unsqueeze({0}), pass.cell.unsqueeze({0}), in_onnx_order(pass.peephole, 3)},
              {{"hidden_size", op.shape("weight_hh").back()}, {"activations", activations}},
              std::vector(3, DataType::float32));
  return {results[0].squeeze({1}), results[1].squeeze({0}), results[2].squeeze({0})};
}

Lowered lstm(OpContext& op) {
  op.require_rank("weight_hh", 2, 2);
  const auto run = [&](const std::string& suffix, const Term& steps, const Term& hidden, const Term& cell) {
    return run_lstm(op, {.steps = steps,
                         .hidden = hidden,
                         .cell = cell,
                         .input_weight = op.input("weight_ih" + suffix),
                         .recurrent_weight = op.input("weight_hh" + suffix),
                         .bias = op.optional_input("bias" + suffix),
                         .peephole = op.optional_input("peephole" + suffix)});
  };
  if (op.text("direction") != "bidirectional")
    return as_asked(op, run("", steps_in_order(op), op.input("initial_h"), op.input("initial_c")));
  const std::vector<Term> hidden = op.input("initial_h").split(2, 1);
  const std::vector<Term> cell = op.input("initial_c").split(2, 1);
  const std::vector<Term> ahead = run("", op.input("x"), hidden[0], cell[0]);
  const std::vector<Term> back = run("_back", op.input("x").reversed({0}), hidden[1], cell[1]);
  return as_asked(op, {concat({ahead[0], back[0].reversed({0})}, -1), concat({ahead[1], back[1]}, -1),
                       concat({ahead[2], back[2]}, -1)});
}

}  // namespace

OpTable recurrent_ops() {
  return {{"gru", gru}, {"lstm", lstm}, {"rnn", rnn}};
}

}  // namespace aneprof
