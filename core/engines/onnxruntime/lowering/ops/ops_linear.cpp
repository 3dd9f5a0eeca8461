#include <limits>
#include <utility>

#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

Term swap_last_axes(const Term& matrix, std::int64_t rank) {
  Integers order = axes_between(0, rank);
  if (rank >= 2) std::swap(order[rank - 1], order[rank - 2]);
  return rank >= 2 ? matrix.transpose(order) : matrix;
}

Lowered linear(OpContext& op) {
  const DataType type = op.result_type();
  const Term product = op.input("x").apply("MatMul", {op.input("weight").cast(type).transpose({1, 0})});
  return op.has("bias") ? product + op.input("bias").cast(type) : product;
}

Term factor(OpContext& op, const std::string& parameter) {
  const Term matrix = op.input(parameter).cast(op.result_type());
  return op.flag("transpose_" + parameter) ? swap_last_axes(matrix, op.rank(parameter)) : matrix;
}

Lowered matmul(OpContext& op) {
  return factor(op, "x").apply("MatMul", {factor(op, "y")});
}

Lowered einsum(OpContext& op) {
  return op.node("Einsum", op.inputs("values"), {{"equation", op.text("equation")}}, {op.result_type()});
}

Lowered scaled_dot_product_attention(OpContext& op) {
  const Term query = op.input("query");
  const Term scaled = query / query.size(-1).cast(DataType::float32).apply("Sqrt");
  Term scores = scaled.apply("MatMul", {swap_last_axes(op.input("key"), op.rank("key"))});
  if (const Term mask = op.optional_input("attn_mask"); !mask.is_absent()) {
    const bool is_boolean = mask.type() == DataType::boolean;
    scores =
        scores +
        (is_boolean ? mask.choose(op.scalar(0), op.scalar(-std::numeric_limits<double>::infinity())) : mask);
  }
  return scores.apply("Softmax").apply("MatMul", {op.input("value")});
}

}  // namespace

OpTable linear_ops() {
  return {{"einsum", einsum},
          {"linear", linear},
          {"matmul", matmul},
          {"scaled_dot_product_attention", scaled_dot_product_attention}};
}

}  // namespace aneprof
