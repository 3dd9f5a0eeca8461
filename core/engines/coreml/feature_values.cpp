#include "core/engines/coreml/feature_values.hpp"

#include <algorithm>

#include "core/engines/coreml/conventions.hpp"
#include "core/engines/coreml/memory_layout.hpp"
#include "core/engines/coreml/pixel_buffer.hpp"
#include "core/engines/coreml/word_counts.hpp"
#include "core/engines/objc/block.hpp"
#include "core/engines/objc/foundation.hpp"

namespace aneprof::coreml {
namespace {

using namespace objc;

// These are the values of MLFeatureType.
constexpr sel::Integer integer_type = 1;
constexpr sel::Integer double_type = 2;
constexpr sel::Integer string_type = 3;
constexpr sel::Integer image_type = 4;
constexpr sel::Integer multi_array_type = 5;
constexpr sel::Integer dictionary_type = 6;

Object checked(Object made, Id error) {
  if (made == nullptr) throw_refusal(ErrorCode::invalid_input, "take the inputs", error_text(error));
  return made;
}

Object make_multi_array(const Tensor& tensor) {
  Id error = nullptr;
  Object created =
      create(sel::init_multi_array, make_integer_array(tensor.shape()), array_code_of(tensor.type()), &error);
  Object array = checked(std::move(created), error);
  Handler<void*, sel::Integer, Id> fill([&](void* bytes, sel::Integer size, Id strides) {
    write_strided(tensor, to_integers(strides), {static_cast<char*>(bytes), static_cast<std::size_t>(size)});
  });
  send(array, sel::get_mutable_bytes, fill.block());
  fill.wait();
  return array;
}

std::optional<Tensor> read_multi_array(Id array) {
  const DataType type = array_type_of(send(array, sel::array_data_type));
  if (type == DataType::unknown) return std::nullopt;
  const Shape shape = to_integers(send(array, sel::array_shape));
  const Shape strides = to_integers(send(array, sel::array_strides));
  std::optional<Tensor> tensor;
  Handler<const void*, sel::Integer> read([&](const void* bytes, sel::Integer size) {
    tensor =
        read_strided(type, shape, strides, {static_cast<const char*>(bytes), static_cast<std::size_t>(size)});
  });
  send(array, sel::get_bytes, read.block());
  read.wait();
  return tensor;
}

std::optional<Tensor> read_label(Id label, Id class_labels) {
  const sel::Count index = send(class_labels, sel::index_of_object, label);
  if (index >= send(class_labels, sel::count)) return std::nullopt;
  return Tensor::of_integers({}, std::vector{static_cast<std::int64_t>(index)});
}

std::optional<Tensor> read_by_label(Id dictionary, Id class_labels) {
  if (class_labels == nullptr) return std::nullopt;
  std::vector<double> values;
  for (const Object& label : to_vector(class_labels)) {
    values.push_back(send(send(dictionary, sel::object_for_key, label), sel::double_value));
  }
  return Tensor::of_numbers(DataType::float64, {std::ssize(values)}, values);
}

Object make_dictionary_value(const std::vector<std::pair<Object, double>>& entries) {
  const Object dictionary = send(sel::empty_dictionary);
  for (const auto& [key, number] : entries) {
    send(dictionary, sel::set_object_for_key, send(sel::number_with_double, number), key);
  }
  Id error = nullptr;
  Object value = send(sel::value_with_dictionary, dictionary, &error);
  return checked(std::move(value), error);
}

Object value_of_numbers(const Feature& feature, const Tensor& tensor) {
  if (feature.kind == FeatureKind::image) return make_image_value(feature, tensor);
  if (feature.kind == FeatureKind::number) {
    return is_floating(tensor.type()) ? send(sel::value_with_double, tensor.numbers().at(0))
                                      : send(sel::value_with_integer, tensor.integers().at(0));
  }
  if (feature.kind == FeatureKind::sequence) {
    return send(sel::value_with_sequence,
                send(sel::sequence_of_integers, make_integer_array(tensor.integers())));
  }
  if (feature.kind == FeatureKind::dictionary) {
    std::vector<std::pair<Object, double>> entries;
    for (const double number : tensor.numbers()) {
      entries.emplace_back(send(sel::number_with_integer, std::ssize(entries)), number);
    }
    return make_dictionary_value(entries);
  }
  return send(sel::value_with_multi_array, make_multi_array(tensor));
}

Object value_of_text(const Feature& feature, const std::string& text) {
  if (feature.kind == FeatureKind::sequence) {
    std::vector<Object> words;
    std::ranges::transform(words_of(text), std::back_inserter(words), make_string);
    return send(sel::value_with_sequence, send(sel::sequence_of_strings, make_array(words)));
  }
  if (feature.kind == FeatureKind::dictionary) {
    std::vector<std::pair<Object, double>> entries;
    for (const auto& [word, count] : word_counts(text)) {
      entries.emplace_back(make_string(word), count);
    }
    return make_dictionary_value(entries);
  }
  return send(sel::value_with_string, make_string(text));
}

}  // namespace

Object make_provider(const std::vector<Feature>& features, const InputValues& values) {
  const Object by_name = send(sel::empty_dictionary);
  for (const Feature& feature : features) {
    const auto numbers = std::ranges::find(values.tensors, feature.name, &NamedTensor::name);
    if (numbers != values.tensors.end()) {
      send(by_name, sel::set_object_for_key, value_of_numbers(feature, numbers->tensor),
           make_string(feature.name));
    } else if (values.texts.contains(feature.name)) {
      send(by_name, sel::set_object_for_key, value_of_text(feature, values.texts.at(feature.name)),
           make_string(feature.name));
    }
  }
  Id error = nullptr;
  Object provider = create(sel::init_provider, by_name, &error);
  return checked(std::move(provider), error);
}

std::optional<Tensor> read_output(Id provider, const Feature& feature, Id class_labels) {
  const Object value = send(provider, sel::value_for_name, make_string(feature.name));
  if (value == nullptr || send(value, sel::value_is_undefined)) return std::nullopt;
  switch (send(value, sel::value_type)) {
    case multi_array_type: return read_multi_array(send(value, sel::value_as_multi_array));
    case image_type: return read_image(feature, send(value, sel::value_as_pixel_buffer));
    case integer_type: return Tensor::of_integers({}, std::vector{send(value, sel::value_as_integer)});
    case double_type:
      return Tensor::of_numbers(DataType::float64, {}, std::vector{send(value, sel::value_as_double)});
    case string_type: return read_label(send(value, sel::value_as_string), class_labels);
    case dictionary_type: return read_by_label(send(value, sel::value_as_dictionary), class_labels);
    default: return std::nullopt;
  }
}

}  // namespace aneprof::coreml
