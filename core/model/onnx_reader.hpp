#pragma once

#include <filesystem>
#include <functional>
#include <set>

#include "core/documents/model.hpp"
#include "core/model/data_type.hpp"

namespace aneprof {

namespace onnx_format {
class Graph;
class Model;
class Node;
}  // namespace onnx_format

onnx_format::Model read_onnx_file(const std::filesystem::path& path);

// Visits the nodes of branches and loop bodies too, each after the node that holds it.
void for_each_node(onnx_format::Graph& graph, const std::function<void(onnx_format::Node&)>& visit);

struct OnnxModel {
  ModelDescription description;
  // The element types of its inputs and weights.
  std::set<DataType> types;
};

OnnxModel read_onnx_model(const std::filesystem::path& path);

}  // namespace aneprof
