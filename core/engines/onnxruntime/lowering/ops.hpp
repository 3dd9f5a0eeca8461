#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/engines/onnxruntime/lowering/op_context.hpp"

// To add an op, put it in its family's table, and add a case to tests/e2e/op_cases.py.
namespace aneprof {

// The values of an op's outputs, in order.
struct Lowered {
  Lowered(Value only) : values{std::move(only)} {}
  Lowered(std::vector<Value> all) : values(std::move(all)) {}

  std::vector<Value> values;
};

using Lowering = std::function<Lowered(OpContext&)>;
using OpTable = std::map<std::string, Lowering>;

OpTable elementwise_ops();
OpTable layer_ops();
OpTable layout_ops();
OpTable recurrent_ops();
OpTable reduction_ops();
OpTable slicing_ops();

}  // namespace aneprof
