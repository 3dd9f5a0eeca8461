#include <cmath>

#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

// A scale or a zero point is either a scalar or has one value for each index along `axis`.
Term along_axis(OpContext& op, const std::string& parameter) {
  if (!op.has(parameter)) return op.scalar(0);
  Term values = op.input(parameter).cast(DataType::float32);
  if (op.rank(parameter) == 0) return values;
  return values.unsqueeze(axes_between(1, op.rank("input") - op.axis("axis", 0, "input")));
}

Lowered dequantize(OpContext& op) {
  return (op.input("input").cast(DataType::float32) - along_axis(op, "zero_point")) * along_axis(op, "scale");
}

Lowered quantize(OpContext& op) {
  const DataType type = op.output_type().element;
  const double levels = std::exp2(facts_of(type).bits);
  const double lowest = name_of(type).starts_with("uint") ? 0 : -levels / 2;
  const Term steps = (op.input("input") / along_axis(op, "scale")).apply("Round");
  return (steps + along_axis(op, "zero_point")).clipped(lowest, lowest + levels - 1);
}

}  // namespace

OpTable quantization_ops() {
  return {{"dequantize", dequantize}, {"quantize", quantize}};
}

}  // namespace aneprof
