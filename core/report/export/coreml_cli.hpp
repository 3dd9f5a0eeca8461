#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/machine.hpp"
#include "core/values/omittable.hpp"

// These structs mirror the JSON that coreml-cli prints, which other people's scripts parse.
namespace aneprof::coreml_cli {

struct Hardware {
  std::string device;
  std::string chip;
  std::string ram;
  std::string os_version;
  std::string timestamp;
};

struct TypedName {
  std::string name;
  std::string type;
};

struct Metadata {
  Omittable<std::string> model_type;
  Omittable<std::string> compute_precision;
  Omittable<std::string> storage_precision;
  Omittable<int> spec_version;
  Omittable<std::map<std::string, std::string>> availability;
  Omittable<std::map<std::string, std::int64_t>> op_histogram;
  Omittable<std::string> coremltools_version;
  Omittable<std::string> source;
  Omittable<std::vector<TypedName>> inputs;
  Omittable<std::vector<TypedName>> outputs;
  Omittable<std::string> description;
  Omittable<std::string> author;
  Omittable<std::string> license;
  Omittable<std::string> version;
};

struct Summary {
  double cpu_percent = 0;
  double gpu_percent = 0;
  double ane_percent = 0;
};

struct Latency {
  Omittable<double> compile_ms;
  Omittable<double> median_ms;
  Omittable<double> mean_ms;
  Omittable<double> min_ms;
  Omittable<double> max_ms;
  Omittable<double> std_ms;
  Omittable<std::int64_t> iterations;
  Omittable<std::string> error;
};

struct Detail {
  std::string selected_backend;
  std::vector<std::string> supported_backends;
  std::map<std::string, double> estimated_runtime_ms;
  std::map<std::string, std::string> validation_messages;
};

struct Op {
  std::string name;
  std::string type;
  std::string device;
  double cost_percent = 0;
  Omittable<Detail> detailed;
};

struct Result {
  ComputeUnits compute_units = ComputeUnits::all;
  // aneprof adds this field, and only when an engine other than Core ML made the figures.
  Omittable<std::string> engine;
  Summary summary;
  Omittable<std::string> error;
  Omittable<std::vector<Op>> operations;
  Latency latency;
};

struct ProfiledModel {
  std::string model_path;
  std::string model_name;
  Metadata metadata;
  std::optional<double> cold_compile_ms;
  std::vector<Result> results;
};

struct Reason {
  std::string reason;
  std::int64_t count = 0;
  double estimated_cpu_runtime_ms = 0;
  std::map<std::string, std::int64_t> op_types;
  std::vector<std::string> ops;
};

struct Analysis {
  ComputeUnits compute_units = ComputeUnits::cpu_and_neural_engine;
  // aneprof adds `source` and `chip`, and only to a prediction.
  Omittable<std::string> source;
  Omittable<std::string> chip;
  std::int64_t total_ops = 0;
  std::int64_t ane_ops = 0;
  std::int64_t gpu_ops = 0;
  std::int64_t cpu_ops = 0;
  double ane_percent = 0;
  std::vector<Reason> reasons;
};

struct AnalysedModel {
  std::string model_path;
  std::string model_name;
  Analysis fallback;
};

template <class Model>
struct Output {
  Hardware hardware;
  std::vector<Model> models;
};

}  // namespace aneprof::coreml_cli
