#include "core/documents/engine_options.hpp"

#include <boost/pfr.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace aneprof {
namespace {

template <class Value>
std::vector<std::string> texts_of_value(const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    return {name_of(value)};
  } else if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
    return value;
  } else {
    return {fmt::to_string(value)};
  }
}

}  // namespace

std::map<std::string, std::vector<std::string>> texts_of(const EngineOptions& options) {
  std::map<std::string, std::vector<std::string>> texts;
  boost::pfr::for_each_field_with_name(options, [&](std::string_view name, const auto& option) {
    if (option) texts.emplace(name, texts_of_value(*option));
  });
  return texts;
}

EngineOptions only_those_named(EngineOptions options, const std::vector<std::string>& names) {
  boost::pfr::for_each_field_with_name(options, [&](std::string_view name, auto& option) {
    if (std::ranges::count(names, name) == 0) option.reset();
  });
  return options;
}

EngineOptions overlaid(EngineOptions options, const EngineOptions& over) {
  boost::pfr::for_each_field(options, [&](auto& option, auto index) {
    if (const auto& given = boost::pfr::get<decltype(index)::value>(over)) option = given;
  });
  return options;
}

EngineOptions without_defaults(EngineOptions options) {
  const auto drop = [](auto& option, const auto& usual) {
    if (option && *option == usual) option.reset();
  };
  drop(options.reshape_frequency, ReshapeFrequency::frequent);
  drop(options.specialization_strategy, SpecializationStrategy::standard);
  drop(options.low_precision_gpu_accumulation, false);
  drop(options.realtime, false);
  drop(options.driver, default_iree_driver);
  drop(options.target_cpu, default_target_cpu);
  for (auto* names : {&options.dynamic_weights, &options.transpose}) {
    if (*names) std::ranges::sort(**names);
    drop(*names, std::vector<std::string>());
  }
  return options;
}

}  // namespace aneprof
