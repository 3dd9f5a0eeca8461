#include "core/model/onnx/onnx_sketch.hpp"

#include <onnx.pb.h>

#include <map>

namespace aneprof {
namespace {

struct Counterpart {
  const char* type;
  std::vector<const char*> parameters;
};

const Counterpart& counterpart_of(const std::string& type) {
  static const std::map<std::string, Counterpart> known = {
      {"Add", {"add", {"x", "y"}}},
      {"Cast", {"cast", {"x"}}},
      {"Div", {"real_div", {"x", "y"}}},
      {"Equal", {"equal", {"x", "y"}}},
      {"Expand", {"tile", {"x"}}},
      {"Gather", {"gather", {"x", "indices"}}},
      {"Identity", {"identity", {"x"}}},
      {"Mul", {"mul", {"x", "y"}}},
      {"Reshape", {"reshape", {"x"}}},
      {"Shape", {"shape", {"x"}}},
      {"Slice", {"slice_by_index", {"x", "begin", "end"}}},
      {"Softmax", {"softmax", {"x"}}},
      {"Squeeze", {"squeeze", {"x"}}},
      {"Sub", {"sub", {"x", "y"}}},
      {"Transpose", {"transpose", {"x"}}},
      {"Unsqueeze", {"expand_dims", {"x"}}},
      {"Where", {"select", {"cond", "a", "b"}}}};
  static const Counterpart other{.type = "other"};
  return known.contains(type) ? known.at(type) : other;
}

Operation constant_of(const std::string& name, const onnx_format::Tensor& tensor) {
  const Shape shape(tensor.shape().begin(), tensor.shape().end());
  Constant value{.type = {.element = data_type_from_onnx(tensor.data_type()), .shape = shape}};
  const bool is_one_number = shape.empty() && facts_of(value.type.element).bits >= 16;
  if (is_one_number && std::ssize(tensor.raw_data()) == byte_count(value.type.element, shape))
    value.content = Tensor(value.type.element, shape, tensor.raw_data());
  return {.type = "const", .outputs = {{.name = name, .type = value.type}}, .attributes = {{"val", value}}};
}

Operation sketch_of(const onnx_format::Node& node) {
  if (node.type() == "Constant" && node.attributes_size() == 1 && node.outputs_size() == 1)
    return constant_of(node.outputs(0), node.attributes(0).tensor());
  const Counterpart& counterpart = counterpart_of(node.type());
  Operation operation{.type = counterpart.type};
  for (int index = 0; index < node.inputs_size(); ++index) {
    operation.inputs[index < std::ssize(counterpart.parameters) ? counterpart.parameters[index] : "other"]
        .emplace_back(node.inputs(index));
  }
  ValueType output_type;
  for (const onnx_format::Attribute& attribute : node.attributes()) {
    const std::int64_t number = attribute.integer();
    if (attribute.name() == "to") output_type.element = data_type_from_onnx(static_cast<int>(number));
    if (attribute.name() == "axis")
      operation.inputs["axis"].emplace_back(Constant{.content = Tensor::of_integers({}, {&number, 1})});
  }
  for (const std::string& output : node.outputs()) {
    operation.outputs.push_back({.name = output, .type = output_type});
  }
  return operation;
}

}  // namespace

Block sketch_of(onnx_format::Graph& graph) {
  Block block;
  for (const onnx_format::Tensor& tensor : graph.initializers()) {
    block.operations.push_back(constant_of(tensor.name(), tensor));
  }
  for_each_node(graph, [&](const onnx_format::Node& node) { block.operations.push_back(sketch_of(node)); });
  return block;
}

}  // namespace aneprof
