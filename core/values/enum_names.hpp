#pragma once

#include <boost/describe/enum.hpp>
#include <boost/describe/enum_from_string.hpp>
#include <boost/describe/enum_to_string.hpp>
#include <boost/describe/enumerators.hpp>
#include <boost/mp11/algorithm.hpp>

#include <optional>
#include <string>
#include <vector>

namespace aneprof {

// An enumerator of a BOOST_DEFINE_ENUM_CLASS is spelled the same in C++, JSON and SQL.
template <class Enum>
std::string name_of(Enum value) {
  return boost::describe::enum_to_string(value, "unknown");
}

template <class Enum>
std::optional<Enum> enum_named(const std::string& name) {
  Enum value{};
  if (boost::describe::enum_from_string(name, value)) return value;
  return std::nullopt;
}

// Returns the enumerators in the order of their definition.
template <class Enum>
std::vector<Enum> every() {
  std::vector<Enum> values;
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<Enum>>(
      [&](auto enumerator) { values.push_back(enumerator.value); });
  return values;
}

template <class Enum>
  requires std::is_enum_v<Enum>
std::vector<std::string> names_of(const std::vector<Enum>& values) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const Enum value : values) {
    names.push_back(name_of(value));
  }
  return names;
}

}  // namespace aneprof
