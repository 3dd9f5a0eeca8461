#include "core/model/onnx_reader.hpp"

#include <onnx.pb.h>

#include <algorithm>

#include "core/model/protobuf_file.hpp"

namespace aneprof {
namespace {

namespace format = onnx_format;

Feature read_feature(const format::Variable& variable) {
  Feature feature{.name = variable.name()};
  if (!variable.summary().empty()) feature.description = variable.summary();
  if (variable.type().has_sequence()) feature.kind = FeatureKind::sequence;
  if (variable.type().has_dictionary()) feature.kind = FeatureKind::dictionary;
  if (!variable.type().has_tensor()) return feature;

  const format::Type::TensorType& tensor = variable.type().tensor();
  const DataType type = data_type_from_onnx(tensor.data_type());
  feature.kind = type == DataType::string ? FeatureKind::string : FeatureKind::tensor;
  feature.dtype = name_of(type);
  if (!tensor.has_shape()) return feature;
  Shape& shape = feature.shape.emplace();
  for (const auto& dimension : tensor.shape().dimensions()) {
    shape.push_back(dimension.has_size() ? std::max(dimension.size(), unknown_size) : unknown_size);
    if (dimension.symbol().empty()) continue;
    if (!feature.axis_names) feature.axis_names.emplace(tensor.shape().dimensions_size());
    feature.axis_names->at(shape.size() - 1) = dimension.symbol();
  }
  return feature;
}

ModelMetadata read_metadata(const format::Model& model) {
  ModelMetadata metadata;
  if (!model.summary().empty()) metadata.description = model.summary();
  if (model.model_version() != 0) metadata.version = std::to_string(model.model_version());
  if (!model.producer_name().empty()) {
    metadata.source =
        model.producer_name() + (model.producer_version().empty() ? "" : " ") + model.producer_version();
  }
  for (const format::Entry& entry : model.metadata()) {
    if (entry.key() == "model_author") {
      metadata.author = entry.value();
    } else if (entry.key() == "model_license") {
      metadata.license = entry.value();
    } else {
      metadata.user_defined[entry.key()] = entry.value();
    }
  }
  return metadata;
}

std::vector<const format::Tensor*> weights_of(format::Graph& graph) {
  std::vector<const format::Tensor*> weights;
  const auto add_initializers = [&](const format::Graph& owner) {
    for (const format::Tensor& tensor : owner.initializers()) {
      weights.push_back(&tensor);
    }
  };
  add_initializers(graph);
  for_each_node(graph, [&](const format::Node& node) {
    for (const format::Attribute& attribute : node.attributes()) {
      if (attribute.has_tensor()) weights.push_back(&attribute.tensor());
      add_initializers(attribute.graph());
    }
  });
  return weights;
}

}  // namespace

format::Model read_onnx_file(const std::filesystem::path& path) {
  format::Model model;
  if (!parse_protobuf_file(path, "The file", model) || model.ir_version() <= 0 ||
      model.graph().outputs().empty()) {
    throw Error(ErrorCode::invalid_model, "The file is not an ONNX model, or is damaged.");
  }
  return model;
}

void for_each_node(format::Graph& graph, const std::function<void(format::Node&)>& visit) {
  for (format::Node& node : *graph.mutable_nodes()) {
    visit(node);
    for (format::Attribute& attribute : *node.mutable_attributes()) {
      if (attribute.has_graph()) for_each_node(*attribute.mutable_graph(), visit);
    }
  }
}

OnnxModel read_onnx_model(const std::filesystem::path& path) {
  format::Model message = read_onnx_file(path);
  format::Graph& graph = *message.mutable_graph();
  OnnxModel model{
      .description = {.format = ModelFormat::onnx, .type = "onnx", .metadata = read_metadata(message)}};
  ModelDescription& description = model.description;

  std::set<std::string_view> weight_names;
  for (const format::Tensor* weight : weights_of(graph)) {
    weight_names.insert(weight->name());
    model.types.insert(data_type_from_onnx(weight->data_type()));
    if (weight->is_external() && description.problems.empty()) {
      description.problems.push_back(make_failure(
          ErrorCode::incomplete_model,
          "Its weights are in another file. Save it as one file, with save_as_external_data=False."));
    }
  }
  for (const format::Variable& input : graph.inputs()) {
    // Old exporters list every weight as an input too.
    if (weight_names.contains(input.name())) continue;
    description.inputs.push_back(read_feature(input));
    model.types.insert(data_type_from_onnx(input.type().tensor().data_type()));
  }
  std::ranges::transform(graph.outputs(), std::back_inserter(description.outputs), read_feature);
  for_each_node(graph, [&](const format::Node& node) {
    if (node.type() != "Constant") ++description.op_counts[node.type()];
  });
  return model;
}

}  // namespace aneprof
