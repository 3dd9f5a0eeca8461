#pragma once

#include <CLI/CLI.hpp>
#include <boost/mp11/algorithm.hpp>

#include <optional>
#include <string>
#include <vector>

#include "core/text/suggestion.hpp"
#include "core/values/enum_names.hpp"
#include "core/values/error.hpp"
#include "core/values/omittable.hpp"

namespace aneprof {

// An option that is not given stays out of the request, so that the daemon's default applies.
template <class Value>
CLI::Option* add_field(CLI::App& app, const std::string& flag, Omittable<Value>& field,
                       const std::string& meaning) {
  return app.add_option_function<Value>(flag, [&field](const Value& value) { field = value; }, meaning);
}

template <class Enum>
Enum to_enumerator(std::string_view flag, const std::string& name) {
  if (const std::optional<Enum> value = enum_named<Enum>(name)) return *value;
  std::vector<std::string> known;
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<Enum>>(
      [&](auto enumerator) { known.emplace_back(enumerator.name); });
  throw Error(ErrorCode::invalid_request, "{} cannot be {:?}. {}", flag, name, suggest(name, known));
}

template <class Enum>
CLI::Option* add_choice(CLI::App& app, const std::string& flag, Omittable<Enum>& field,
                        const std::string& meaning) {
  return app.add_option_function<std::string>(
      flag, [&field, flag](const std::string& name) { field = to_enumerator<Enum>(flag, name); }, meaning);
}

}  // namespace aneprof
