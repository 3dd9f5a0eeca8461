#pragma once

#include <filesystem>

#include "core/graph_diff/op_graph.hpp"

namespace aneprof {

OpGraph graph_of_onnx(const std::filesystem::path& path);

}  // namespace aneprof
