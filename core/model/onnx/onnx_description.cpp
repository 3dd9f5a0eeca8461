#include "core/model/onnx/onnx_description.hpp"

#include <onnx.pb.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "core/bundle/lfs_pointer.hpp"
#include "core/model/graph/input_roles.hpp"
#include "core/model/onnx/onnx_reader.hpp"
#include "core/model/onnx/onnx_sketch.hpp"
#include "core/system/files.hpp"
#include "core/system/mapped_file.hpp"

namespace aneprof {
namespace {

namespace format = onnx_format;

Feature feature_of_variable(const format::Variable& variable) {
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

// Updates `needed`, which maps each external data file to the number of bytes that it must have.
void note_external_data(const format::Tensor& weight, std::map<std::string, double>& needed) {
  std::string file;
  double end = 0;
  for (const format::Entry& entry : weight.external_data()) {
    if (entry.key() == "location") file = std::filesystem::path(entry.value()).lexically_normal();
    if (entry.key() == "offset" || entry.key() == "length")
      end += std::strtod(entry.value().c_str(), nullptr);
  }
  if (!is_plain_relative_path(file))
    throw Error(ErrorCode::invalid_model, "It asks for the weight file {:?}, which is outside its folder.",
                file);
  needed[file] = std::max(needed[file], end);
}

std::optional<Error> fault_of_file(const std::filesystem::path& directory, const std::string& name,
                                   double needed_bytes) {
  if (!std::filesystem::is_regular_file(directory / name)) {
    return Error(ErrorCode::incomplete_model,
                 "{} is missing, and holds its weights. Keep it beside the model, and send the two together, "
                 "as a folder, an archive or a manifest.",
                 name);
  }
  const MappedFile file(directory / name);
  if (std::optional<Error> pointer = lfs_pointer_error(file.bytes(), name)) return pointer;
  if (static_cast<double>(file.bytes().size()) >= needed_bytes) return std::nullopt;
  return Error(ErrorCode::incomplete_model,
               "{} is cut short: it has {} bytes, and the weights need {:.0f}. Copy it again.", name,
               file.bytes().size(), needed_bytes);
}

void describe_weights(const std::vector<const format::Tensor*>& weights,
                      const std::filesystem::path& directory, ModelDescription& description) {
  std::map<std::string, double> external;
  description.parameter_count = description.weight_bytes = 0;
  for (const format::Tensor* weight : weights) {
    if (weight->is_external()) note_external_data(*weight, external);
    const DataType type = data_type_from_onnx(weight->data_type());
    const Shape shape(weight->shape().begin(), weight->shape().end());
    // Integer tensors of over 8 bits hold shapes and indices, so they do not count as weights.
    if (element_count(shape) <= 1 || (!is_floating(type) && facts_of(type).bits > 8)) continue;
    *description.parameter_count += element_count(shape);
    *description.weight_bytes += byte_count(type, shape);
    const std::string quantized = fmt::format("quantized {}-bit", facts_of(type).bits);
    if (!is_floating(type) && type != DataType::boolean && shape.size() > 1 &&
        std::ranges::count(description.compression, quantized) == 0)
      description.compression.push_back(quantized);
  }
  for (const auto& [name, needed_bytes] : external) {
    if (!description.external_files) description.external_files.emplace();
    description.external_files->push_back(name);
    // Only the first fault is reported, because an export can have a file for each tensor.
    const std::optional<Error> fault =
        description.problems.empty() ? fault_of_file(directory, name, needed_bytes) : std::nullopt;
    if (fault) description.problems.push_back(to_failure(*fault));
  }
}

}  // namespace

ModelDescription describe_onnx(const std::filesystem::path& path) {
  format::Model message = read_onnx_outline(path);
  format::Graph& graph = *message.mutable_graph();
  ModelDescription description{
      .format = ModelFormat::onnx, .type = "onnx", .metadata = read_metadata(message)};
  const std::vector<const format::Tensor*> weights = weights_of(graph);
  describe_weights(weights, path.parent_path(), description);

  std::set<std::string_view> weight_names;
  std::set<DataType> types;
  for (const format::Tensor* weight : weights) {
    weight_names.insert(weight->name());
    types.insert(data_type_from_onnx(weight->data_type()));
  }
  for (const format::Variable& input : graph.inputs()) {
    // Old exporters list every weight as an input too.
    if (weight_names.contains(input.name())) continue;
    description.inputs.push_back(feature_of_variable(input));
    types.insert(data_type_from_onnx(input.type().tensor().data_type()));
  }
  std::erase_if(types, std::not_fn(is_floating));
  if (!types.empty()) description.precision = types.size() == 1 ? name_of(*types.begin()) : "mixed";
  std::ranges::transform(graph.outputs(), std::back_inserter(description.outputs), feature_of_variable);
  for_each_node(graph, [&](const format::Node& node) {
    if (node.type() != "Constant") ++description.op_counts[node.type()];
  });
  find_input_roles(sketch_of(graph), description.inputs);
  return description;
}

}  // namespace aneprof
