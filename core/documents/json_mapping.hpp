#pragma once

#include <boost/pfr.hpp>
#include <nlohmann/json.hpp>

#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "core/documents/error.hpp"
#include "core/documents/omittable.hpp"

// Maps plain structs to JSON and back by their field names. It is slow to compile, so documents go through
// json_text.hpp.
namespace aneprof::json_mapping {

// Written documents keep their fields' order. Read ones do not: finding a key must not be a linear search.
using Written = nlohmann::ordered_json;
using Read = nlohmann::json;

template <class T, template <class...> class Template>
constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;

template <class T>
concept Maybe = is_a<T, std::optional> || is_a<T, Omittable>;

template <class T>
concept Textual = requires(const T& value) { T::parse(value.text()); };

inline void append(Written& object, std::string_view key, Written value) {
  object.get_ref<Written::object_t&>().emplace_back(key, std::move(value));
}

template <class T>
Written write(const T& value) {
  if constexpr (Scalar<T>) {
    return value;
  } else if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (Textual<T>) {
    return value.text();
  } else if constexpr (Maybe<T>) {
    return value ? write(*value) : Written();
  } else if constexpr (is_a<T, std::vector>) {
    Written array = Written::array();
    for (const auto& element : value) {
      array.push_back(write(element));
    }
    return array;
  } else if constexpr (is_a<T, std::map>) {
    Written object = Written::object();
    object.get_ref<Written::object_t&>().reserve(value.size());
    for (const auto& [key, element] : value) {
      append(object, key, write(element));
    }
    return object;
  } else {
    Written object = Written::object();
    // Growing would copy the fields written so far, since their keys are const.
    object.get_ref<Written::object_t&>().reserve(boost::pfr::tuple_size_v<T>);
    boost::pfr::for_each_field_with_name(value, [&]<class Field>(std::string_view name, const Field& field) {
      if constexpr (is_a<Field, Omittable>) {
        if (!field) return;
      }
      append(object, name, write(field));
    });
    return object;
  }
}

template <class T>
void read(const Read& json, T& value) {
  if constexpr (Scalar<T>) {
    json.get_to(value);
  } else if constexpr (std::is_enum_v<T>) {
    const auto& name = json.get_ref<const std::string&>();
    const std::optional<T> known = enum_named<T>(name);
    if (!known) throw Error(ErrorCode::invalid_json, "{:?} is not a value that this version knows.", name);
    value = *known;
  } else if constexpr (Textual<T>) {
    value = T::parse(json.get_ref<const std::string&>());
  } else if constexpr (Maybe<T>) {
    if (!json.is_null()) read(json, value.emplace());
  } else if constexpr (is_a<T, std::vector>) {
    for (const Read& element : json.get_ref<const Read::array_t&>()) {
      read(element, value.emplace_back());
    }
  } else if constexpr (is_a<T, std::map>) {
    for (const auto& [key, element] : json.get_ref<const Read::object_t&>()) {
      read(element, value[key]);
    }
  } else {
    const auto& object = json.get_ref<const Read::object_t&>();
    boost::pfr::for_each_field_with_name(value, [&](std::string_view name, auto& field) {
      if (const auto found = object.find(name); found != object.end()) read(found->second, field);
    });
  }
}

}  // namespace aneprof::json_mapping
