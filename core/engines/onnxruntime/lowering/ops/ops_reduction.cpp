#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

// If no axes are given, both MIL and ONNX reduce over all axes.
Lowering reduction(const char* name) {
  return
      [name](OpContext& op) { return op.input("x").reduce(name, op.integers("axes"), op.flag("keep_dims")); };
}

Lowering position_of(const char* name) {
  return [name](OpContext& op) {
    return op.input("x").apply_as(DataType::int64, name, {},
                                  {{"axis", op.integer("axis", -1)}, {"keepdims", op.integer("keep_dims")}});
  };
}

Lowered cumsum(OpContext& op) {
  return op.input("x").apply("CumSum", {op.scalar(op.number("axis"), DataType::int64)},
                             {{"exclusive", op.integer("exclusive")}, {"reverse", op.integer("reverse")}});
}

}  // namespace

OpTable reduction_ops() {
  return {{"cumsum", cumsum},
          {"reduce_argmax", position_of("ArgMax")},
          {"reduce_argmin", position_of("ArgMin")},
          {"reduce_l1_norm", reduction("ReduceL1")},
          {"reduce_l2_norm", reduction("ReduceL2")},
          {"reduce_log_sum", reduction("ReduceLogSum")},
          {"reduce_log_sum_exp", reduction("ReduceLogSumExp")},
          {"reduce_max", reduction("ReduceMax")},
          {"reduce_mean", reduction("ReduceMean")},
          {"reduce_min", reduction("ReduceMin")},
          {"reduce_prod", reduction("ReduceProd")},
          {"reduce_sum", reduction("ReduceSum")},
          {"reduce_sum_square", reduction("ReduceSumSquare")}};
}

}  // namespace aneprof
