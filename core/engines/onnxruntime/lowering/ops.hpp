#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/engines/onnxruntime/lowering/op_context.hpp"

// To add an op, put it in its family's table, add a case under tests/e2e/lowering/op_cases, and run ./dev
// docs.
namespace aneprof {

// Holds the values of an op's outputs, in order.
struct Lowered {
  Lowered(Term only) : terms{std::move(only)} {}
  Lowered(std::vector<Term> all) : terms(std::move(all)) {}

  std::vector<Term> terms;
};

using Lowering = std::function<Lowered(OpContext&)>;
using OpTable = std::map<std::string, Lowering>;

// Returns the lowering of an op that maps to a single ONNX operator on `x`.
inline Lowering unary(const char* name) {
  return [name](OpContext& op) { return op.input("x").apply(name); };
}

OpTable activation_ops();
OpTable control_ops();
OpTable convolution_ops();
OpTable detection_ops();
OpTable elementwise_ops();
OpTable gathering_ops();
OpTable layout_ops();
OpTable linear_ops();
OpTable normalization_ops();
OpTable quantization_ops();
OpTable random_ops();
OpTable recurrent_ops();
OpTable reduction_ops();
OpTable resizing_ops();
OpTable sampling_ops();
OpTable slicing_ops();
OpTable tensor_ops();

// Returns null for an op type that cannot be lowered.
const Lowering* find_lowering(const std::string& type);
// Returns every op type that the engine runs, grouped by family.
std::map<std::string, std::vector<std::string>> op_types_by_family();

}  // namespace aneprof
