#include "core/model/coreml/compiled_metadata.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "core/model/coreml/coreml_features.hpp"
#include "core/model/coreml/coreml_types.hpp"
#include "core/model/coreml/json_files.hpp"

namespace aneprof {
namespace {

using Json = nlohmann::json;

// Shapes and numbers are written as JSON inside a string.
template <class Value>
Value nested_json(const Json& feature, const std::string& key) {
  try {
    return Json::parse(text_of(feature, key)).get<Value>();
  } catch (const Json::exception&) {
    return {};
  }
}

std::string type_named(std::string name) {
  boost::algorithm::to_lower(name);
  return name == "double" ? "float64" : name;
}

void read_array(const Json& schema, Feature& feature) {
  feature.kind = FeatureKind::tensor;
  feature.dtype = type_named(text_of(schema, "dataType"));
  if (auto shape = nested_json<Shape>(schema, "shape"); !shape.empty()) feature.shape = std::move(shape);
  if (auto shapes = nested_json<std::vector<Shape>>(schema, "enumeratedShapes"); !shapes.empty())
    feature.enumerated_shapes = std::move(shapes);
  for (const auto& [least, most] :
       nested_json<std::vector<std::pair<std::int64_t, std::int64_t>>>(schema, "shapeRange")) {
    if (!feature.shape_range) feature.shape_range.emplace();
    feature.shape_range->push_back({.min = least, .max = most < 0 ? std::nullopt : std::optional(most)});
  }
}

void read_image(const Json& schema, Feature& feature) {
  const std::string colors = boost::algorithm::to_lower_copy(text_of(schema, "colorspace"));
  const bool has_color = colors == "rgb" || colors == "bgr";
  feature.kind = FeatureKind::image;
  feature.color_space = has_color ? colors : "grayscale";
  feature.dtype = colors.find("16") != std::string::npos ? "float16" : "uint8";
  feature.shape = Shape{1, has_color ? 3 : 1, nested_json<std::int64_t>(schema, "height"),
                        nested_json<std::int64_t>(schema, "width")};
}

Feature feature_of_schema(const Json& schema) {
  static const std::map<std::string, FeatureKind> plain_kinds = {{"String", FeatureKind::string},
                                                                 {"Dictionary", FeatureKind::dictionary},
                                                                 {"Sequence", FeatureKind::sequence}};
  Feature feature{.name = text_of(schema, "name"), .optional = text_of(schema, "isOptional") == "1"};
  take_text(schema, "shortDescription", feature.description);
  const std::string type = text_of(schema, "type");
  if (type == "MultiArray" || type == "State") read_array(schema, feature);
  if (type == "Image") read_image(schema, feature);
  if (plain_kinds.contains(type)) feature.kind = plain_kinds.at(type);
  if (type == "Double" || type == "Int64") {
    feature.kind = FeatureKind::number;
    feature.dtype = type_named(type);
    feature.shape.emplace();
  }
  return feature;
}

std::vector<Feature> features_of_schemas(const Json& owner, const char* key) {
  std::vector<Feature> features;
  for (const Json& schema : member_of(owner, key)) {
    features.push_back(feature_of_schema(schema));
  }
  return features;
}

Signature signature_of_schemas(const Json& owner) {
  return {.name = text_of(owner, "name"),
          .inputs = features_of_schemas(owner, "inputSchema"),
          .outputs = features_of_schemas(owner, "outputSchema"),
          .states = features_of_schemas(owner, "stateSchema")};
}

template <class Value>
std::map<std::string, Value> entries_of(const Json& object) try {
  return object.get<std::map<std::string, Value>>();
} catch (const Json::exception&) {
  return {};
}

std::map<std::string, std::string> formatted_types(const Json& features) {
  std::map<std::string, std::string> types;
  for (const Json& schema : features) {
    types[text_of(schema, "name")] = text_of(schema, "formattedType");
  }
  return types;
}

CompilerSummary read_summary(const Json& model) {
  return {.model_type = text_of(member_of(model, "modelType"), "name"),
          .compute_precision = text_of(model, "computePrecision"),
          .storage_precision = text_of(model, "storagePrecision"),
          .availability = entries_of<std::string>(member_of(model, "availability")),
          .op_histogram = entries_of<std::int64_t>(member_of(model, "mlProgramOperationTypeHistogram")),
          .input_types = formatted_types(member_of(model, "inputSchema")),
          .output_types = formatted_types(member_of(model, "outputSchema"))};
}

}  // namespace

void apply_compiled_metadata(const Json& document, ModelDescription& description) {
  if (!document.is_array() || document.empty()) return;
  const Json& model = document.front();
  description.compiler_summary = read_summary(model);
  take_text(model, "author", description.metadata.author);
  take_text(model, "license", description.metadata.license);
  take_text(model, "shortDescription", description.metadata.description);
  take_text(model, "version", description.metadata.version);
  take_user_defined(member_of(model, "userDefinedMetadata"), description.metadata);
  if (const Json& version = member_of(model, "specificationVersion"); version.is_number_integer())
    description.specification_version = version.get<int>();
  constexpr std::string_view type_prefix = "MLModelType_";
  const std::string type = text_of(member_of(model, "modelType"), "name");
  if (type.starts_with(type_prefix) && description.type.empty())
    description.type = snake_case(type.substr(type_prefix.size()));

  if (Signature own = signature_of_schemas(model); !own.outputs.empty()) {
    description.inputs = std::move(own.inputs);
    description.outputs = std::move(own.outputs);
    description.states = std::move(own.states);
  }
  if (const Json& functions = member_of(model, "functions"); functions.is_array() && !functions.empty()) {
    std::ranges::transform(functions, std::back_inserter(description.functions.emplace()),
                           signature_of_schemas);
    take_text(model, "defaultFunctionName", description.default_function);
    adopt_default_function(description);
  }
}

}  // namespace aneprof
