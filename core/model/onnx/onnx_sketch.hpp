#pragma once

#include "core/model/graph/graph.hpp"
#include "core/model/onnx/onnx_reader.hpp"

namespace aneprof {

// Translates an ONNX graph to MIL's names, in just enough detail for find_input_roles().
Block sketch_of(onnx_format::Graph& graph);

}  // namespace aneprof
