#include <algorithm>
#include <map>

#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

Integers joined(std::initializer_list<Integers> parts) {
  Integers all;
  for (const Integers& part : parts) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

// Reshapes a vector to lie along `axis` of a tensor of rank `rank`.
Term along(const Term& vector, std::int64_t axis, std::int64_t rank) {
  return vector.unsqueeze(joined({axes_between(0, axis), axes_between(axis + 1, rank)}));
}

// With batch axes, the gathered axis is moved next to them, where GatherND wants it.
Lowered gather(OpContext& op) {
  const std::int64_t batch = op.integer("batch_dims");
  if (batch == 0) return op.input("x").gather(op.input("indices"), op.integer("axis"));
  const std::int64_t axis = op.axis("axis", 0);
  const std::int64_t rank = op.rank("x");
  const std::int64_t index_rank = op.rank("indices");
  if (batch < 0 || batch > std::min(axis, index_rank)) op.refuse_as_malformed("has more batch_dims than fit");
  const Term moved = op.input("x").transpose(
      joined({axes_between(0, batch), {axis}, axes_between(batch, axis), axes_between(axis + 1, rank)}));
  const Term gathered =
      moved.apply("GatherND", {op.indices("indices").unsqueeze({-1})}, {{"batch_dims", batch}});
  const std::int64_t after_moved = index_rank + axis - batch;
  return gathered.transpose(
      joined({axes_between(0, batch), axes_between(index_rank, after_moved), axes_between(batch, index_rank),
              axes_between(after_moved, after_moved + rank - axis - 1)}));
}

Lowered gather_along_axis(OpContext& op) {
  return op.input("x").apply("GatherElements", {op.input("indices")}, {{"axis", op.integer("axis")}});
}

Lowered gather_nd(OpContext& op) {
  return op.input("x").apply("GatherND", {op.indices("indices")}, {{"batch_dims", op.integer("batch_dims")}});
}

Lowered reverse_sequence(OpContext& op) {
  const Term x = op.input("x");
  const std::int64_t axis = op.axis("seq_axis", 0);
  const Term steps = along(x.size(axis).ramp(), axis, op.rank("x"));
  const Term lengths = along(op.indices("lengths"), op.axis("batch_axis", 0), op.rank("x"));
  const Term sources = steps.compare("Less", lengths).choose(lengths - 1 - steps, steps);
  return x.apply("GatherElements", {sources.expand(x.shape())}, {{"axis", axis}});
}

// ONNX cannot subtract or divide as it scatters. ONNX Runtime accepts `max` and `min` even in this opset.
Term scatter_with(OpContext& op, const char* name, const Term& indices, Attributes attributes) {
  static const std::map<std::string, std::string> substitutes = {
      {"update", "none"}, {"sub", "add"}, {"div", "mul"}};
  const std::string mode = op.choice("mode", {"add", "update", "sub", "mul", "div", "max", "min"});
  attributes["reduction"] = substitutes.contains(mode) ? substitutes.at(mode) : mode;
  const Term data = op.input("data");
  const Term updates = op.input("updates").cast(data.type());
  if (mode == "div")
    return data / data.literal(1).expand(data.shape()).apply(name, {indices, updates}, attributes);
  return data.apply(name, {indices, mode == "sub" ? updates.apply("Neg") : updates}, attributes);
}

Lowered scatter(OpContext& op) {
  const std::int64_t axis = op.axis("axis", 0, "data");
  const Term indices =
      along(op.indices("indices"), axis, op.rank("data")).expand(op.input("updates").shape());
  return scatter_with(op, "ScatterElements", indices, {{"axis", axis}});
}

Lowered scatter_along_axis(OpContext& op) {
  return scatter_with(op, "ScatterElements", op.indices("indices"), {{"axis", op.integer("axis")}});
}

Lowered scatter_nd(OpContext& op) {
  return scatter_with(op, "ScatterND", op.indices("indices"), {});
}

}  // namespace

OpTable gathering_ops() {
  return {{"gather", gather},        {"gather_along_axis", gather_along_axis},
          {"gather_nd", gather_nd},  {"reverse_sequence", reverse_sequence},
          {"scatter", scatter},      {"scatter_along_axis", scatter_along_axis},
          {"scatter_nd", scatter_nd}};
}

}  // namespace aneprof
