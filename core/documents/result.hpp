#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/breakdown.hpp"
#include "core/documents/comparison.hpp"
#include "core/documents/fallback.hpp"
#include "core/documents/machine.hpp"
#include "core/documents/model.hpp"
#include "core/documents/placement.hpp"
#include "core/values/error.hpp"
#include "core/values/timestamp.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(MeasurementStatus, ok, failed, skipped)
BOOST_DEFINE_ENUM_CLASS(InputOrigin, random, constant, range, file, text, inferred)

struct PredictStatistics {
  double median_ms = 0;
  // An imported summary may lack these, and the count of samples.
  std::optional<double> mean_ms;
  std::optional<double> min_ms;
  std::optional<double> max_ms;
  std::optional<double> std_ms;
  std::optional<double> p90_ms;
  std::optional<double> p95_ms;
  std::optional<double> p99_ms;
  int launches = 0;
  std::optional<std::int64_t> samples;
};

struct InputSummary {
  std::string name;
  std::string dtype;
  Shape shape;
  InputOrigin source = InputOrigin::random;
  Omittable<InputRole> role;
  // The range holds the lowest and the highest value that could be drawn.
  Omittable<std::vector<double>> range;
};

struct OutputSummary {
  std::string name;
  std::string dtype;
  Shape shape;
  std::int64_t nan_count = 0;
  std::int64_t infinity_count = 0;
  Omittable<Digest> blob;
};

// Records one timed worker process. A cold launch only loads the model.
struct LaunchRecord {
  std::string kind;
  // These three are missing only from an imported launch.
  std::optional<Timestamp> started_at;
  std::optional<Timestamp> finished_at;
  std::optional<double> load_ms;
  std::optional<double> first_predict_ms;
  std::optional<double> median_ms;
  std::optional<std::int64_t> peak_memory_bytes;
  Omittable<std::int64_t> peak_neural_memory_bytes;
  Omittable<Breakdown> breakdown;
  Omittable<std::vector<Breakdown>> programs;
  MachineState machine_state;
  Omittable<bool> disturbed;
  Omittable<bool> recompiled;
  Omittable<std::vector<double>> predict_ms;
};

BOOST_DEFINE_ENUM_CLASS(AccuracySource, measured, simulated)

// Describes a float16 op whose result, computed in float32, is too large for float16.
struct Overflow {
  std::string name;
  std::string type;
  Omittable<std::string> stage;
  double magnitude = 0;
  // The op multiplies by a constant that is already infinite.
  Omittable<bool> infinite_factor;
};

struct Accuracy {
  AccuracySource source = AccuracySource::measured;
  std::vector<OutputAccuracy> outputs;
  std::optional<Overflow> first_overflow;
  // This is null unless the job set an accuracy gate.
  std::optional<bool> passed;
};

struct ColdMethod {
  std::string method;
  // This says whether Core ML's cache grew during the load, as it should if the load was truly cold.
  std::optional<bool> new_cache_entry;
};

// Records the wait for a quiet machine, and the machine's state at the end of the wait.
struct Cooldown {
  double waited_s = 0;
  bool settled = false;
  std::optional<double> cpu_busy_percent;
  std::optional<std::string> thermal_state;
};

// Holds the results for one compute-unit setting.
struct Measurement {
  std::string engine;
  bool test_double = false;
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  MeasurementStatus status = MeasurementStatus::failed;
  std::optional<Failure> error;
  std::optional<double> package_compile_ms;
  std::optional<double> cold_compile_ms;
  std::optional<ColdMethod> cold;
  std::optional<double> warm_compile_ms;
  std::optional<double> first_predict_ms;
  std::optional<PredictStatistics> predict;
  std::optional<std::int64_t> peak_memory_bytes;
  Omittable<std::int64_t> peak_neural_memory_bytes;
  Omittable<Breakdown> breakdown;
  Omittable<std::vector<Breakdown>> programs;
  Omittable<ToolRecord> tools;
  std::optional<Placement> placement;
  Omittable<Accuracy> accuracy;
  Omittable<Cooldown> cooldown;
  std::map<std::string, std::string> unmeasured;
  std::vector<InputSummary> inputs;
  std::vector<OutputSummary> outputs;
  std::vector<LaunchRecord> launches;
  Omittable<std::vector<OperationResult>> operations;
  std::vector<Warning> warnings;
};

inline bool has_warning(const Measurement& measurement, WarningCode code) {
  return std::ranges::find(measurement.warnings, name_of(code), &Warning::code) != measurement.warnings.end();
}

inline void warn_once(Measurement& measurement, WarningCode code, std::string message) {
  if (!has_warning(measurement, code)) measurement.warnings.push_back(make_warning(code, std::move(message)));
}

// Describes the .mlmodelc that Core ML compiled for this job.
struct CompiledModel {
  std::int64_t size_bytes = 0;
  bool has_metadata = false;
};

BOOST_DEFINE_ENUM_CLASS(CheckStatus, ok, warning, failed, skipped)

struct Check {
  std::string name;
  CheckStatus status = CheckStatus::skipped;
  std::string finding;
  std::optional<std::string> advice;
};

struct OpenQuestion {
  std::string question;
  std::optional<std::string> answer;
};

// Holds a doctor job's findings. It is meant to be shared, so it has no path, user name or host name.
struct Diagnosis {
  Machine machine;
  std::vector<Check> checks;
  std::vector<OpenQuestion> questions;
  std::vector<Measurement> measurements;
};

// Marks a result that this daemon did not measure.
struct ImportRecord {
  std::string format;
  Omittable<Timestamp> measured_at;
  // These two stand in for a model's description and a placement.
  Omittable<std::int64_t> size_bytes;
  Omittable<double> ane_percent;
};

struct JobResult {
  Machine machine;
  // Only an imported result may lack a model description.
  std::optional<ModelDescription> model;
  Omittable<CompiledModel> compiled_model;
  std::vector<Measurement> measurements;
  Omittable<Diagnosis> diagnosis;
  Omittable<Fallback> fallback;
  // These three are set for a compare job, whose `model` and `measurements` are the candidate's.
  Omittable<std::vector<Measurement>> base_measurements;
  Omittable<std::vector<Comparison>> comparisons;
  Omittable<ComparisonSummary> comparison;
  Omittable<ImportRecord> imported;
  // This is a shell command that repeats the job.
  std::optional<std::string> reproduce;
};

inline std::optional<std::int64_t> size_of_model(const JobResult& result) {
  if (result.model) return result.model->size_bytes;
  return result.imported.value_or(ImportRecord()).size_bytes;
}

}  // namespace aneprof
