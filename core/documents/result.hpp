#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/error.hpp"
#include "core/documents/machine.hpp"
#include "core/documents/model.hpp"
#include "core/documents/timestamp.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(MeasurementStatus, ok, failed, skipped)
BOOST_DEFINE_ENUM_CLASS(Device, cpu, gpu, ane)
BOOST_DEFINE_ENUM_CLASS(InputOrigin, random, constant, range, file)
BOOST_DEFINE_ENUM_CLASS(WarningCode, non_finite_output, drift, assumed_shape, plan_failed)

struct Warning {
  std::string code;
  std::string message;
};

inline Warning make_warning(WarningCode code, std::string message) {
  return {.code = name_of(code), .message = std::move(message)};
}

struct PredictStatistics {
  double median_ms = 0;
  double mean_ms = 0;
  double min_ms = 0;
  double max_ms = 0;
  std::optional<double> std_ms;
  std::optional<double> p90_ms;
  std::optional<double> p95_ms;
  std::optional<double> p99_ms;
  int launches = 0;
  std::int64_t samples = 0;
};

// Percentages.
struct DeviceShares {
  double cpu = 0;
  double gpu = 0;
  double ane = 0;
};

struct Placement {
  std::string source;
  DeviceShares by_count;
  std::optional<DeviceShares> by_cost;
};

struct OperationResult {
  std::string name;
  std::string type;
  Device device = Device::cpu;
  std::optional<double> time_ms;
  std::optional<double> cost_percent;
};

struct InputSummary {
  std::string name;
  std::string dtype;
  Shape shape;
  InputOrigin source = InputOrigin::random;
};

struct OutputSummary {
  std::string name;
  std::string dtype;
  Shape shape;
  std::int64_t nan_count = 0;
  std::int64_t infinity_count = 0;
  Omittable<Digest> blob;
};

// One timed worker process. A cold launch only loads.
struct LaunchRecord {
  std::string kind;
  Timestamp started_at;
  Timestamp finished_at;
  double load_ms = 0;
  std::optional<double> first_predict_ms;
  std::optional<double> median_ms;
  std::optional<std::int64_t> peak_memory_bytes;
  MachineState machine_state;
  Omittable<std::vector<double>> predict_ms;
};

// What one compute-unit setting gave.
struct Measurement {
  std::string engine;
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  MeasurementStatus status = MeasurementStatus::failed;
  std::optional<Failure> error;
  std::optional<double> package_compile_ms;
  std::optional<double> cold_compile_ms;
  std::optional<double> warm_compile_ms;
  std::optional<double> first_predict_ms;
  std::optional<PredictStatistics> predict;
  std::optional<std::int64_t> peak_memory_bytes;
  std::optional<Placement> placement;
  std::map<std::string, std::string> unmeasured;
  std::vector<InputSummary> inputs;
  std::vector<OutputSummary> outputs;
  std::vector<LaunchRecord> launches;
  Omittable<std::vector<OperationResult>> operations;
  std::vector<Warning> warnings;
};

struct JobResult {
  Machine machine;
  ModelDescription model;
  std::vector<Measurement> measurements;
};

}  // namespace aneprof
