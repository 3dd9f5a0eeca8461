#pragma once

#include <filesystem>
#include <string>

#include "core/model/graph.hpp"
#include "core/model/weights.hpp"

namespace aneprof {

// Writes an ONNX model that computes the function in fp32, with its weights in a file beside it.
// Throws Error(unsupported_ops), which lists every op that stands in the way.
void lower_to_onnx(const Function& function, Weights& weights, const std::filesystem::path& onnx_path);

// The name of the op that a value of the lowered model was made for.
std::string operation_of_lowered_value(const std::string& value);

}  // namespace aneprof
