#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "core/model/tensor.hpp"
#include "core/system/descriptor.hpp"

namespace aneprof {

namespace onnx_format {
class Model;
}

// The name of a tensor in the ONNX graph. An empty one is an optional input left out.
using Value = std::string;
using Integers = std::vector<std::int64_t>;
using Attributes =
    std::map<std::string, std::variant<std::int64_t, float, std::string, Integers, std::vector<std::string>>>;

// Writes an opset 21 model. Large weights go to their file at once, so only one is in memory at a time.
class OnnxBuilder {
 public:
  explicit OnnxBuilder(std::filesystem::path path);
  ~OnnxBuilder();

  void add_input(const Value& name, DataType type, const std::optional<Shape>& shape);
  void add_output(const Value& name, DataType type);
  void add_initializer(const Value& name, const Tensor& tensor);
  void add_node(const std::string& type, const std::vector<Value>& inputs, const std::vector<Value>& outputs,
                const Attributes& attributes);
  void save() const;

 private:
  std::filesystem::path path_;
  std::filesystem::path weights_path_;
  Descriptor weights_;
  std::size_t weights_size_ = 0;
  std::unique_ptr<onnx_format::Model> model_;
};

}  // namespace aneprof
