#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/values/enum_names.hpp"
#include "core/values/omittable.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(ReshapeFrequency, frequent, infrequent)
BOOST_DEFINE_ENUM_CLASS(SpecializationStrategy, standard, fast_prediction)

constexpr const char* default_iree_driver = "local-task";
constexpr const char* default_target_cpu = "host";

// Holds the options of all engines. Each engine declares which of them it takes.
struct EngineOptions {
  Omittable<int> threads;
  Omittable<ReshapeFrequency> reshape_frequency;
  Omittable<SpecializationStrategy> specialization_strategy;
  Omittable<bool> low_precision_gpu_accumulation;
  Omittable<bool> realtime;
  Omittable<std::vector<std::string>> dynamic_weights;
  Omittable<std::vector<std::string>> transpose;
  Omittable<std::string> driver;
  Omittable<std::string> target_cpu;
};

// Returns the options that are set, by name. A list gives a string per element, and any other value just one.
std::map<std::string, std::vector<std::string>> texts_of(const EngineOptions& options);

EngineOptions only_those_named(EngineOptions options, const std::vector<std::string>& names);
// If both set an option, the value in `over` wins.
EngineOptions overlaid(EngineOptions options, const EngineOptions& over);
// Drops options that have their default value, so that stating a default starts no new history series.
EngineOptions without_defaults(EngineOptions options);

}  // namespace aneprof
