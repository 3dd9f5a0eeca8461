#pragma once

#include <optional>
#include <string>
#include <type_traits>

#include "core/values/omittable.hpp"

// Plain structs map to JSON and back by their field names. That is slow to compile, so documents go through
// json_text.hpp. These are the kinds of field that reading and writing tell apart.
namespace aneprof::json_mapping {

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

}  // namespace aneprof::json_mapping
