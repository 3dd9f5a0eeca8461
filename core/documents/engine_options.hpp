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

// Those of all engines. Each engine says which are its own.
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

// The options that are set, by name. A list has a text for each element, and any other value one.
std::map<std::string, std::vector<std::string>> texts_of(const EngineOptions& options);

EngineOptions only_those_named(EngineOptions options, const std::vector<std::string>& names);
// Where both say something, `over` wins.
EngineOptions overlaid(EngineOptions options, const EngineOptions& over);
// So that saying what would hold anyway starts no history series.
EngineOptions without_defaults(EngineOptions options);

}  // namespace aneprof
