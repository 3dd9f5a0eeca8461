#pragma once

#include <boost/describe/enum.hpp>
#include <boost/describe/enum_from_string.hpp>
#include <boost/describe/enum_to_string.hpp>

#include <optional>
#include <string>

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

}  // namespace aneprof
