#include "core/engines/onnxruntime/lowering/onnx_builder.hpp"

#include <fcntl.h>
#include <onnx.pb.h>

#include "core/model/protobuf/protobuf_file.hpp"

namespace aneprof {
namespace {

using onnx_format::Attribute;

// ONNX Runtime's blocked layout and fast pooling kernels do not take later opsets' AveragePool and Resize.
constexpr int opset_version = 17;
constexpr int ir_version = 10;
// Small tensors, such as shapes and axes, stay inline, because shape inference reads only inline tensors.
constexpr std::size_t max_inline_bytes = 1024;
// Weights are aligned, because the runtime maps the weight file and computes on it in place.
constexpr std::size_t weight_alignment = 64;

void fill(Attribute& attribute, std::int64_t value) {
  attribute.set_kind(Attribute::INTEGER);
  attribute.set_integer(value);
}

void fill(Attribute& attribute, float value) {
  attribute.set_kind(Attribute::REAL);
  attribute.set_real(value);
}

void fill(Attribute& attribute, const std::string& value) {
  attribute.set_kind(Attribute::TEXT);
  attribute.set_text(value);
}

void fill(Attribute& attribute, const Integers& values) {
  attribute.set_kind(Attribute::INTEGERS);
  attribute.mutable_integers()->Assign(values.begin(), values.end());
}

void fill(Attribute& attribute, const std::vector<std::string>& values) {
  attribute.set_kind(Attribute::TEXTS);
  attribute.mutable_texts()->Assign(values.begin(), values.end());
}

void fill(Attribute& attribute, const Subgraph& graph) {
  attribute.set_kind(Attribute::GRAPH);
  *attribute.mutable_graph() = *graph;
}

onnx_format::Type::TensorType& declare(onnx_format::Variable& variable, const Value& name, DataType type) {
  variable.set_name(name);
  auto& tensor = *variable.mutable_type()->mutable_tensor();
  tensor.set_data_type(facts_of(type).onnx_code);
  return tensor;
}

void add_external_entry(onnx_format::Tensor& tensor, const std::string& key, const std::string& value) {
  onnx_format::Entry& entry = *tensor.add_external_data();
  entry.set_key(key);
  entry.set_value(value);
}

}  // namespace

OnnxBuilder::OnnxBuilder(std::filesystem::path path)
    : path_(std::move(path)),
      weights_path_(std::filesystem::path(path_).replace_extension(".weights")),
      weights_(Descriptor::open(weights_path_, O_WRONLY | O_CREAT | O_TRUNC)),
      model_(std::make_unique<onnx_format::Model>()) {
  model_->set_ir_version(ir_version);
  model_->add_opsets()->set_version(opset_version);
  model_->mutable_graph()->set_name("lowered");
}

OnnxBuilder::~OnnxBuilder() = default;

void OnnxBuilder::begin_subgraph() {
  open_subgraphs_.push_back(std::make_shared<onnx_format::Graph>());
  open_subgraphs_.back()->set_name("block");
}

Subgraph OnnxBuilder::end_subgraph() {
  Subgraph graph = std::move(open_subgraphs_.back());
  open_subgraphs_.pop_back();
  return graph;
}

onnx_format::Graph& OnnxBuilder::current_graph() {
  return open_subgraphs_.empty() ? *model_->mutable_graph() : *open_subgraphs_.back();
}

void OnnxBuilder::add_input(const Value& name, DataType type, const std::optional<Shape>& shape) {
  auto& tensor = declare(*current_graph().add_inputs(), name, type);
  if (!shape) return;
  auto& dimensions = *tensor.mutable_shape();
  for (const std::int64_t size : *shape) {
    auto& dimension = *dimensions.add_dimensions();
    if (size != unknown_size) dimension.set_size(size);
  }
}

void OnnxBuilder::add_output(const Value& name, DataType type) {
  declare(*current_graph().add_outputs(), name, type);
}

void OnnxBuilder::add_initializer(const Value& name, const Tensor& tensor) {
  onnx_format::Tensor& initializer = *model_->mutable_graph()->add_initializers();
  initializer.set_name(name);
  initializer.set_data_type(facts_of(tensor.type()).onnx_code);
  initializer.mutable_shape()->Assign(tensor.shape().begin(), tensor.shape().end());

  const std::string& bytes = tensor.bytes();
  if (bytes.size() <= max_inline_bytes) {
    initializer.set_raw_data(bytes);
    return;
  }
  initializer.set_is_external(true);
  add_external_entry(initializer, "location", weights_path_.filename());
  add_external_entry(initializer, "offset", std::to_string(weights_size_));
  add_external_entry(initializer, "length", std::to_string(bytes.size()));
  const std::string padding((weight_alignment - (bytes.size() % weight_alignment)) % weight_alignment, '\0');
  weights_.write_all(bytes);
  weights_.write_all(padding);
  weights_size_ += bytes.size() + padding.size();
}

void OnnxBuilder::add_node(const std::string& type, const std::vector<Value>& inputs,
                           const std::vector<Value>& outputs, const Attributes& attributes) {
  onnx_format::Node& node = *current_graph().add_nodes();
  node.set_type(type);
  // The runtime's error messages quote this name, which leads the user to the original op.
  node.set_name(outputs.front());
  node.mutable_inputs()->Assign(inputs.begin(), inputs.end());
  node.mutable_outputs()->Assign(outputs.begin(), outputs.end());
  for (const auto& [name, value] : attributes) {
    Attribute& attribute = *node.add_attributes();
    attribute.set_name(name);
    std::visit([&](const auto& content) { fill(attribute, content); }, value);
  }
}

void OnnxBuilder::save() const {
  write_protobuf_file(path_, *model_);
}

}  // namespace aneprof
