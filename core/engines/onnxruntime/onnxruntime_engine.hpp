#pragma once

#include "core/engines/engine.hpp"

namespace aneprof {

// Runs .onnx files as they are, and ML Programs lowered to ONNX in fp32.
std::unique_ptr<Engine> start_onnxruntime();

}  // namespace aneprof
