#pragma once

#include <boost/pfr.hpp>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/json/json_kinds.hpp"
#include "core/values/enum_names.hpp"

// These functions write straight to text, since building a tree first would dominate a large response's time.
namespace aneprof::json_mapping {

void write_string(std::string_view text, std::string& out);
void write_real(double number, std::string& out);

// Writes the closing bracket in place of the comma after the last element, if there is such a comma.
inline void close_with(char bracket, std::string& out) {
  if (out.back() == ',') out.pop_back();
  out += bracket;
}

template <class T>
void write(const T& value, std::string& out);

template <class T>
void write_member(std::string_view key, const T& value, std::string& out) {
  write_string(key, out);
  out += ':';
  write(value, out);
  out += ',';
}

template <class T>
void write(const T& value, std::string& out) {
  if constexpr (std::is_same_v<T, bool>) {
    out += value ? "true" : "false";
  } else if constexpr (std::is_integral_v<T>) {
    out += std::to_string(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    write_real(value, out);
  } else if constexpr (Scalar<T>) {
    write_string(value, out);
  } else if constexpr (std::is_enum_v<T>) {
    write_string(name_of(value), out);
  } else if constexpr (Textual<T>) {
    write_string(value.text(), out);
  } else if constexpr (Maybe<T>) {
    if (value) return write(*value, out);
    out += "null";
  } else if constexpr (is_a<T, std::vector>) {
    out += '[';
    for (const auto& element : value) {
      write(element, out);
      out += ',';
    }
    close_with(']', out);
  } else if constexpr (is_a<T, std::map>) {
    out += '{';
    for (const auto& [key, element] : value) {
      write_member(key, element, out);
    }
    close_with('}', out);
  } else {
    out += '{';
    boost::pfr::for_each_field_with_name(value, [&]<class Field>(std::string_view name, const Field& field) {
      if constexpr (is_a<Field, Omittable>) {
        if (!field) return;
      }
      write_member(name, field, out);
    });
    close_with('}', out);
  }
}

}  // namespace aneprof::json_mapping
