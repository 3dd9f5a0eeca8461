#pragma once

#include <boost/pfr.hpp>
#include <nlohmann/json.hpp>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/json/json_kinds.hpp"
#include "core/values/error.hpp"

namespace aneprof::json_mapping {

using Read = nlohmann::json;

// Keeps a long array as text, in a binary value whose subtype is the array's depth. So the whole tree of a
// large document is never in memory, and for_each_of() parses one element at a time.
Read parse_lazily(std::string_view text);
void for_each_of(const Read& array, const std::function<void(const Read&)>& visit);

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
    for_each_of(json, [&](const Read& element) { read(element, value.emplace_back()); });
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
