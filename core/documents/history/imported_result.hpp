#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/job_request.hpp"
#include "core/documents/placement.hpp"

namespace aneprof {

struct ImportedLaunch {
  std::vector<double> predict_ms;
  std::optional<double> median_ms;
  std::optional<double> load_ms;
  // This is a load with empty caches, which came before the launch.
  std::optional<double> cold_load_ms;
  std::optional<double> first_predict_ms;
  std::optional<std::int64_t> peak_memory_bytes;
};

struct ImportedSummary {
  double median_ms = 0;
  std::optional<double> mean_ms;
  std::optional<double> min_ms;
  std::optional<double> max_ms;
  std::optional<double> std_ms;
  std::optional<std::int64_t> samples;
};

// Holds one setting of one benchmark, measured elsewhere. Every import format is first converted to this.
struct ImportedResult {
  JobContext context;
  Omittable<Timestamp> measured_at;
  ModelReference model;
  std::string machine;
  std::string os_build;
  std::string engine;
  EngineOptions engine_options;
  ComputeUnits compute_units = ComputeUnits::all;
  Omittable<std::string> function;
  std::map<std::string, Shape> shapes;
  std::vector<ImportedLaunch> launches;
  std::optional<ImportedSummary> predict;
  std::optional<double> package_compile_ms;
  Omittable<std::vector<OperationResult>> operations;
  // The key is the metric's name. The reader gathers these from among the other fields of an imported file.
  std::map<std::string, double> metrics;
  std::optional<std::string> error;
};

}  // namespace aneprof
