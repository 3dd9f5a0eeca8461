#pragma once

#include <filesystem>
#include <functional>

namespace aneprof {

namespace onnx_format {
class Graph;
class Model;
class Node;
}  // namespace onnx_format

onnx_format::Model read_onnx_file(const std::filesystem::path& path);
// Reads the model, but skips the values of all but the smallest tensors.
onnx_format::Model read_onnx_outline(const std::filesystem::path& path);

// Visits the nodes of branches and loop bodies too, each after the node that holds it.
void for_each_node(onnx_format::Graph& graph, const std::function<void(onnx_format::Node&)>& visit);

}  // namespace aneprof
