#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

// With no axes, both formats reduce every one.
Lowering reduction(const char* type) {
  return [type](OpContext& op) {
    std::vector<Value> inputs = {op.input("x")};
    if (op.has("axes")) inputs.push_back(op.indices("axes"));
    return op.node(type, inputs, {{"keepdims", op.integer("keep_dims")}});
  };
}

Lowered softmax(OpContext& op) {
  return op.node("Softmax", {op.input("x")}, {{"axis", op.integer("axis", -1)}});
}

}  // namespace

OpTable reduction_ops() {
  return {{"reduce_max", reduction("ReduceMax")},
          {"reduce_mean", reduction("ReduceMean")},
          {"reduce_min", reduction("ReduceMin")},
          {"reduce_sum", reduction("ReduceSum")},
          {"softmax", softmax}};
}

}  // namespace aneprof
