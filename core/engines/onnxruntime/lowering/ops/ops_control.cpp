#include <algorithm>
#include <array>
#include <span>

#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

std::vector<Term> as_results(OpContext& op, std::vector<Term> terms) {
  const std::vector<DataType> types = op.result_types();
  if (terms.size() != types.size())
    op.refuse_as_malformed("has a block that gives another number of results");
  std::ranges::transform(terms, types, terms.begin(), &Term::cast);
  return terms;
}

Term as_condition(const Term& term) {
  return term.cast(DataType::boolean).reshape(Integers());
}

// With probes, each branch also returns what both branches measured, with a zero for the one that did not
// run.
Lowered cond(OpContext& op) {
  ProbeList& probes = op.probes();
  std::array<std::int64_t, 2> counts{};
  const auto branch = [&](std::size_t index) {
    return op.subgraph({}, [&](const std::vector<Term>& /*none*/) {
      const ProbeList::Mark start = probes.mark();
      std::vector<Term> results = as_results(op, op.run_block(index, {}));
      counts.at(index) = probes.count_since(start);
      for (std::size_t side = 0; probes.is_active() && side < counts.size(); ++side) {
        results.push_back(probes.take_since(side == index ? start : probes.mark(), op));
      }
      return results;
    });
  };
  const Attributes branches = {{"then_branch", branch(0)}, {"else_branch", branch(1)}};
  std::vector<DataType> types = op.result_types();
  if (probes.is_active()) types.resize(types.size() + counts.size(), DataType::float32);
  std::vector<Term> results = op.node("If", {as_condition(op.input("pred"))}, branches, types);
  for (std::size_t side = 0; probes.is_active() && side < counts.size(); ++side) {
    probes.put_back(results[op.output_count() + side], counts.at(side), op);
  }
  return results;
}

// MIL tests before each iteration. ONNX takes an initial condition, and a new one after each iteration.
Lowered while_loop(OpContext& op) {
  const auto test = [&](const std::vector<Term>& values) {
    return as_condition(op.run_block(0, values).front());
  };
  std::vector<Term> inputs = as_results(op, op.inputs("loop_vars"));
  // ONNX also passes the iteration number and the previous condition to the body.
  std::vector<ValueType> body_types = {{.element = DataType::int64, .shape = Shape()},
                                       {.element = DataType::boolean, .shape = Shape()}};
  for (const DataType type : op.result_types()) {
    body_types.push_back({.element = type});
  }
  // With probes, one more value is carried through the loop: the largest that each has measured so far.
  ProbeList& probes = op.probes();
  std::vector<DataType> types = op.result_types();
  inputs.insert(inputs.begin(), {Term(), test(inputs)});
  if (probes.is_active()) {
    inputs.push_back(probes.take_since(probes.mark(), op));
    body_types.push_back({.element = types.emplace_back(DataType::float32)});
  }
  const ProbeList::Mark start = probes.mark();
  const Subgraph body = op.subgraph(body_types, [&](const std::vector<Term>& given) {
    const std::span values = std::span(given).subspan(2, op.output_count());
    std::vector<Term> next = as_results(op, op.run_block(1, {values.begin(), values.end()}));
    next.insert(next.begin(), test(next));
    if (probes.is_active()) next.push_back(given.back().apply("Max", {probes.take_since(start, op)}));
    return next;
  });
  std::vector<Term> results = op.node("Loop", inputs, {{"body", body}}, types);
  probes.put_back(results.back(), probes.count_since(start), op);
  return results;
}

// A list is lowered to a tensor of its stacked elements. An unknown size starts at zero.
Lowered make_list(OpContext& op) {
  if (!op.output_type().shape || op.output_type().shape->empty())
    throw UnsupportedUse("with elements of unknown rank");
  Integers sizes(op.output_type().shape->begin() + 1, op.output_type().shape->end());
  std::ranges::replace(sizes, unknown_size, 0);
  const Term length = op.has("init_length") ? op.indices("init_length").reshape(Integers{1}) : op.list({1});
  return op.scalar(0, op.result_type()).expand(concat({length, op.list(sizes)}));
}

// Grows the list to fit the indices and the values, and then writes the values.
Term written(OpContext& op, const Term& indices, const Term& values) {
  const Term list = op.input("ls");
  const Term needed = concat({indices.reduce("ReduceMax", {}, true) + 1, values.shape(1)});
  const Term growth = (needed - list.shape()).at_least(0);
  return list.apply("Pad", {concat({growth * 0, growth})})
      .apply("ScatterND", {indices.unsqueeze({1}), values.cast(list.type())});
}

Lowered list_write(OpContext& op) {
  return written(op, op.indices("index").reshape(Integers{1}), op.input("value").unsqueeze({0}));
}

Lowered list_scatter(OpContext& op) {
  return written(op, op.indices("indices"), op.input("value"));
}

Lowered list_read(OpContext& op) {
  return op.input("ls").gather(op.indices("index").reshape(Integers()));
}

Lowered list_gather(OpContext& op) {
  return op.input("ls").gather(op.indices("indices"));
}

Lowered list_length(OpContext& op) {
  return op.input("ls").size(0).reshape(Integers());
}

Lowered read_state(OpContext& op) {
  return op.input("input");
}

Lowered write_state(OpContext& op) {
  op.assign("input", op.input("data").cast(lowered_type(op.type("input").element)));
  return std::vector<Term>();
}

}  // namespace

OpTable control_ops() {
  return {{"cond", cond},
          {"list_gather", list_gather},
          {"list_length", list_length},
          {"list_read", list_read},
          {"list_scatter", list_scatter},
          {"list_write", list_write},
          {"make_list", make_list},
          {"read_state", read_state},
          {"while_loop", while_loop},
          {"write_state", write_state}};
}

}  // namespace aneprof
