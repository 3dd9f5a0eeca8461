#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

Term filling(OpContext& op, const std::string& parameter, double fallback = 0) {
  return op.scalar(op.number(parameter, fallback), op.result_type());
}

Lowered fill(OpContext& op) {
  return filling(op, "value").expand(op.indices("shape"));
}

Lowered fill_like(OpContext& op) {
  return filling(op, "value").expand(op.input("ref_tensor").shape());
}

Lowered range_1d(OpContext& op) {
  const auto bound = [&](const char* parameter) {
    return op.input(parameter).cast(op.result_type()).reshape(Integers());
  };
  return bound("start").apply("Range", {bound("end"), bound("step")});
}

Lowered shape(OpContext& op) {
  return op.input("x").shape();
}

Lowered non_zero(OpContext& op) {
  return op.input("x").apply_as(DataType::int64, "NonZero").transpose({1, 0});
}

Lowered one_hot(OpContext& op) {
  const std::int64_t rank = op.rank("indices") + 1;
  const std::int64_t axis = op.axis_from_start(op.integer("axis", -1), rank);
  const Term classes = op.indices("one_hot_vector_size").ramp().unsqueeze(axes_between(1, rank - axis));
  return op.indices("indices")
      .unsqueeze({axis})
      .compare("Equal", classes)
      .choose(filling(op, "on_value", 1), filling(op, "off_value"));
}

// A negative `lower` or `upper` keeps that whole triangle.
Lowered band_part(OpContext& op) {
  const Term x = op.input("x");
  const Term above_diagonal = x.size(-1).ramp() - x.size(-2).ramp().unsqueeze({1});
  const auto reach = [&](const char* side) { return op.integer(side, -1) < 0 ? INT32_MAX : op.number(side); };
  return above_diagonal.compare("Equal", above_diagonal.clipped(-reach("lower"), reach("upper")))
      .choose(x, x.literal(0));
}

std::vector<Term> sorted(OpContext& op, const Term& count) {
  const Term x = op.input("x");
  return op.node("TopK", {x, count},
                 {{"axis", op.integer("axis", -1)}, {"largest", op.flag("ascending") ? 0 : 1}},
                 {x.type(), DataType::int64});
}

Term whole_axis(OpContext& op) {
  return op.input("x").size(op.integer("axis", -1));
}

Lowered argsort(OpContext& op) {
  return sorted(op, whole_axis(op)).back();
}

Lowered topk(OpContext& op) {
  const std::int64_t count = op.integer("k", 1);
  return sorted(op, count < 0 ? whole_axis(op) : op.list({count}));
}

}  // namespace

OpTable tensor_ops() {
  return {{"argsort", argsort},     {"band_part", band_part}, {"fill", fill},
          {"fill_like", fill_like}, {"non_zero", non_zero},   {"one_hot", one_hot},
          {"range_1d", range_1d},   {"shape", shape},         {"topk", topk}};
}

}  // namespace aneprof
