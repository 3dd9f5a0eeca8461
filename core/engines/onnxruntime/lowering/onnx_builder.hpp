#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "core/model/graph/tensor.hpp"
#include "core/system/descriptor.hpp"

namespace aneprof {

namespace onnx_format {
class Graph;
class Model;
}  // namespace onnx_format

// A Value is the name of a tensor in the ONNX graph. An empty name stands for an omitted optional input.
using Value = std::string;
using Integers = std::vector<std::int64_t>;
using Subgraph = std::shared_ptr<onnx_format::Graph>;
using Attributes =
    std::map<std::string,
             std::variant<std::int64_t, float, std::string, Integers, std::vector<std::string>, Subgraph>>;

// Writes an ONNX model. Large weights go to their file at once, so only one is in memory at a time.
class OnnxBuilder {
 public:
  explicit OnnxBuilder(std::filesystem::path path);
  ~OnnxBuilder();

  // Until end_subgraph(), inputs, outputs and nodes go into a new graph. Initializers stay in the main one,
  // which every subgraph can read.
  void begin_subgraph();
  Subgraph end_subgraph();

  void add_input(const Value& name, DataType type, const std::optional<Shape>& shape);
  void add_output(const Value& name, DataType type);
  void add_initializer(const Value& name, const Tensor& tensor);
  void add_node(const std::string& type, const std::vector<Value>& inputs, const std::vector<Value>& outputs,
                const Attributes& attributes);
  void save() const;

  // Returns a new number on each call, for making unique value names.
  std::size_t next_number() { return numbers_given_++; }

 private:
  onnx_format::Graph& current_graph();

  std::filesystem::path path_;
  std::filesystem::path weights_path_;
  Descriptor weights_;
  std::size_t weights_size_ = 0;
  std::size_t numbers_given_ = 0;
  std::unique_ptr<onnx_format::Model> model_;
  std::vector<Subgraph> open_subgraphs_;
};

}  // namespace aneprof
