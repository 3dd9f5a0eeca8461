#pragma once

#include <CLI/CLI.hpp>
#include <boost/mp11/algorithm.hpp>

#include <algorithm>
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
  throw Error(ErrorCode::invalid_request, "{} cannot be {:?}. {}", flag, name,
              suggest(name, names_of(every<Enum>())));
}

template <class Enum>
CLI::Option* add_choice(CLI::App& app, const std::string& flag, Omittable<Enum>& field,
                        const std::string& meaning) {
  return app.add_option_function<std::string>(
      flag, [&field, flag](const std::string& name) { field = to_enumerator<Enum>(flag, name); }, meaning);
}

template <class Enum>
std::vector<Enum> to_enumerators(std::string_view flag, const std::vector<std::string>& names) {
  std::vector<Enum> values;
  std::ranges::transform(names, std::back_inserter(values),
                         [&](const std::string& name) { return to_enumerator<Enum>(flag, name); });
  return values;
}

}  // namespace aneprof
