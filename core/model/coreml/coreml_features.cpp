#include "core/model/coreml/coreml_features.hpp"

#include <coreml.pb.h>

#include <algorithm>
#include <cmath>

#include "core/model/graph/data_type.hpp"
#include "core/model/protobuf/protobuf_file.hpp"

namespace aneprof {
namespace {

namespace format = coreml_format;

DataType array_element_type(int code) {
  switch (code) {
    case 0x10010: return DataType::float16;
    case 0x10020: return DataType::float32;
    case 0x10040: return DataType::float64;
    case 0x20008: return DataType::int8;
    case 0x20020: return DataType::int32;
    default: return DataType::unknown;
  }
}

SizeRange read_range(const format::SizeRange& range) {
  if (range.upper() < 0) return {.min = range.lower()};
  return {.min = range.lower(), .max = range.upper()};
}

// With no default shape, Core ML takes the first enumerated shape, or the lower bound of each range.
void complete_default_shape(Feature& feature) {
  if (feature.shape) return;
  if (feature.enumerated_shapes) feature.shape = feature.enumerated_shapes->front();
  if (feature.shape_range) {
    Shape& shape = feature.shape.emplace();
    std::ranges::transform(*feature.shape_range, std::back_inserter(shape), &SizeRange::min);
  }
}

void read_array(const format::Array& array, Feature& feature) {
  feature.kind = FeatureKind::tensor;
  feature.dtype = name_of(array_element_type(array.data_type()));
  if (feature.optional) {
    const double value =
        array.default_integer() + static_cast<double>(array.default_float()) + array.default_double();
    if (std::isfinite(value))
      feature.values = ValueHint{.role = InputRole::default_value, .low = value, .high = value};
  }
  if (!array.shape().empty()) feature.shape.emplace(array.shape().begin(), array.shape().end());
  for (const auto& shape : array.enumerated().shapes()) {
    if (!feature.enumerated_shapes) feature.enumerated_shapes.emplace();
    feature.enumerated_shapes->emplace_back(shape.sizes().begin(), shape.sizes().end());
  }
  for (const auto& axis : array.ranges().axes()) {
    if (!feature.shape_range) feature.shape_range.emplace();
    feature.shape_range->push_back(read_range(axis));
  }
  complete_default_shape(feature);
}

// An image is described as the [1, channels, height, width] tensor of its pixel values.
void read_image(const format::Image& image, Feature& feature) {
  constexpr int rgb = 20;
  constexpr int bgr = 30;
  constexpr int grayscale_float16 = 40;
  const std::int64_t channels = image.color_space() == rgb || image.color_space() == bgr ? 3 : 1;

  feature.kind = FeatureKind::image;
  feature.color_space = "grayscale";
  if (channels == 3) feature.color_space = image.color_space() == rgb ? "rgb" : "bgr";
  feature.dtype = name_of(image.color_space() == grayscale_float16 ? DataType::float16 : DataType::uint8);
  if (image.width() > 0) feature.shape = Shape{1, channels, image.height(), image.width()};
  for (const auto& size : image.enumerated().sizes()) {
    if (!feature.enumerated_shapes) feature.enumerated_shapes.emplace();
    feature.enumerated_shapes->push_back({1, channels, size.height(), size.width()});
  }
  if (image.has_ranges()) {
    feature.shape_range = std::vector<SizeRange>{{.min = 1, .max = 1},
                                                 {.min = channels, .max = channels},
                                                 read_range(image.ranges().height()),
                                                 read_range(image.ranges().width())};
  }
  complete_default_shape(feature);
}

// A dictionary with integer keys is described as the vector of its values, for the keys 0, 1, 2 and so on.
void read_dictionary(const format::FeatureType::Dictionary& dictionary, Feature& feature) {
  feature.kind = FeatureKind::dictionary;
  feature.dtype = name_of(DataType::float64);
  feature.key_type = name_of(dictionary.has_integer_keys() ? DataType::int64 : DataType::string);
  if (dictionary.has_integer_keys()) feature.shape = Shape{unknown_size};
}

void read_sequence(const format::FeatureType::Sequence& sequence, Feature& feature) {
  feature.kind = FeatureKind::sequence;
  feature.dtype = name_of(sequence.has_integers() ? DataType::int64 : DataType::string);
  feature.shape = Shape{unknown_size};
  if (sequence.length().upper() == 0) return;
  feature.shape_range = std::vector{read_range(sequence.length())};
  feature.shape = Shape{std::max<std::int64_t>(sequence.length().lower(), 1)};
}

Omittable<std::string> unless_empty(const std::string& text) {
  if (text.empty()) return std::nullopt;
  return text;
}

Feature read_feature(const format::Feature& message) {
  using Type = format::FeatureType;
  const Type& type = message.type();
  Feature feature{
      .name = message.name(), .optional = type.is_optional(), .description = unless_empty(message.summary())};
  switch (type.kind_case()) {
    case Type::kArray: read_array(type.array(), feature); break;
    case Type::kState: read_array(type.state().array(), feature); break;
    case Type::kImage: read_image(type.image(), feature); break;
    case Type::kInteger:
    case Type::kReal:
      feature.kind = FeatureKind::number;
      feature.dtype = name_of(type.has_integer() ? DataType::int64 : DataType::float64);
      feature.shape.emplace();
      break;
    case Type::kText: feature.kind = FeatureKind::string; break;
    case Type::kDictionary: read_dictionary(type.dictionary(), feature); break;
    case Type::kSequence: read_sequence(type.sequence(), feature); break;
    case Type::KIND_NOT_SET: break;
  }
  return feature;
}

std::vector<Feature> read_features(const google::protobuf::RepeatedPtrField<format::Feature>& messages) {
  std::vector<Feature> features;
  std::ranges::transform(messages, std::back_inserter(features), read_feature);
  return features;
}

template <class Message>
Signature read_signature(const std::string& name, const Message& message) {
  return {.name = name,
          .inputs = read_features(message.inputs()),
          .outputs = read_features(message.outputs()),
          .states = read_features(message.states())};
}

ModelMetadata read_metadata(const format::Metadata& message) {
  ModelMetadata metadata{.author = unless_empty(message.author()),
                         .license = unless_empty(message.license()),
                         .description = unless_empty(message.summary()),
                         .version = unless_empty(message.version()),
                         .user_defined = {message.user_defined().begin(), message.user_defined().end()}};
  take_converter_entries(metadata);
  return metadata;
}

void adopt(const Signature& signature, ModelDescription& description) {
  description.inputs = signature.inputs;
  description.outputs = signature.outputs;
  description.states = signature.states;
}

}  // namespace

void read_interface(std::string_view bytes, ModelDescription& description) {
  format::Interface message;
  parse_protobuf(bytes, message);
  description.metadata = read_metadata(message.metadata());
  description.default_function = unless_empty(message.default_function());
  description.functions.reset();
  adopt(read_signature("", message), description);
  for (const format::FunctionInterface& function : message.functions()) {
    if (!description.functions) description.functions.emplace();
    description.functions->push_back(read_signature(function.name(), function));
  }
  adopt_default_function(description);
}

void take_converter_entries(ModelMetadata& metadata) {
  for (const auto& [key, field] :
       {std::pair("source", &metadata.source), {"version", &metadata.coremltools_version}}) {
    if (const auto entry = metadata.user_defined.extract(std::string("com.github.apple.coremltools.") + key))
      *field = unless_empty(entry.mapped());
  }
}

void adopt_default_function(ModelDescription& description) {
  adopt(signature_of(description, description.default_function), description);
}

}  // namespace aneprof
