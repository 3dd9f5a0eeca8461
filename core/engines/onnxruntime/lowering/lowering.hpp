#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/engines/onnxruntime/lowering/function_lowering.hpp"
#include "core/model/coreml/coreml_model.hpp"

namespace aneprof {

// Writes one ONNX model for a function of an ML Program, or for a whole pipeline, with its weights in a file
// beside it. With a plan of probes, returns the reading for each element of the peaks output. Throws
// Error(unsupported_ops), which lists every op that cannot be lowered, or Error(unsupported_model).
std::vector<Reading> lower_to_onnx(const CoreMlModel& model, const std::optional<std::string>& function,
                                   Float16Values float16_values, const std::filesystem::path& onnx_path,
                                   const ProbePlan& probes = nullptr);

}  // namespace aneprof
