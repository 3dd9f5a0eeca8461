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
#include "core/documents/fix.hpp"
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
  Omittable<std::int64_t> ane_regions;
  Omittable<Partitions> partitions;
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

// Returns whether the engine could have put an op on a Neural Engine, with any setting.
inline bool has_neural_engine(const Measurement& measurement) {
  return !measurement.unmeasured.contains("ane_percent");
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

// Scores the prediction for a stored model against the devices that an imported report names.
struct ScoredPrediction {
  ModelIdentity model;
  Agreement agreement;
};

// Marks a result that this daemon did not measure.
struct ImportRecord {
  std::string format;
  Omittable<Timestamp> measured_at;
  // These stand in for a model's description, a placement and a prediction.
  Omittable<std::int64_t> size_bytes;
  Omittable<double> ane_percent;
  Omittable<double> predicted_ane_percent;
  Omittable<ScoredPrediction> prediction;
};

// Gives the share of the model's cost that the fallback rules put on the Neural Engine.
struct PredictedShare {
  Chip chip = default_chip;
  double ane_percent = 0;
};

// Holds the measurements at the upper bound of each range whose default is its lower bound.
struct UpperBound {
  std::map<std::string, Shape> shapes;
  std::vector<Measurement> measurements;
  Omittable<std::vector<Measurement>> base_measurements;
};

struct Worsening {
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  Metric metric = Metric::predict_ms;
  double before = 0;
  double after = 0;
  Omittable<std::map<std::string, Shape>> shapes;
};

// Compares a recorded profile with the nearest earlier commit of its history.
struct PreviousRecord {
  std::string commit;
  std::string job;
  Digest model;
  // This is the summary of the two models' diff, if they differ.
  Omittable<std::string> diff;
  std::vector<Worsening> worse;
};

struct JobResult {
  Machine machine;
  // Only an imported result may lack a model description.
  std::optional<ModelDescription> model;
  Omittable<CompiledModel> compiled_model;
  std::vector<Measurement> measurements;
  Omittable<UpperBound> upper_bound;
  Omittable<PredictedShare> predicted;
  // These are a profile's gates. A comparison has its own.
  Omittable<std::vector<Gate>> gates;
  Omittable<PreviousRecord> previous;
  Omittable<Diagnosis> diagnosis;
  Omittable<Fallback> fallback;
  // A check job has this. So has a profile or a comparison of a model that has findings.
  Omittable<ModelCheck> check;
  Omittable<ModelCheck> base_check;
  Omittable<Fix> fix;
  // These three are set for a compare job, whose `model` and `measurements` are the candidate's.
  Omittable<std::vector<Measurement>> base_measurements;
  Omittable<std::vector<Comparison>> comparisons;
  Omittable<ComparisonSummary> comparison;
  Omittable<ImportRecord> imported;
  // This is a shell command that repeats the job.
  std::optional<std::string> reproduce;
};

// Returns the measurements at the usual shapes, and then any at the upper bound.
inline std::vector<const Measurement*> all_measurements(const JobResult& result) {
  std::vector<const Measurement*> all;
  const auto add = [&](const Measurement& one) { all.push_back(&one); };
  std::ranges::for_each(result.measurements, add);
  if (result.upper_bound) std::ranges::for_each(result.upper_bound->measurements, add);
  return all;
}

// Returns the upper bound's shapes if the measurement at that place in all_measurements() had them.
inline Omittable<std::map<std::string, Shape>> shapes_at(const JobResult& result, std::size_t place) {
  if (place < result.measurements.size()) return std::nullopt;
  return result.upper_bound.value().shapes;
}

inline std::optional<std::int64_t> size_of_model(const JobResult& result) {
  if (result.model) return result.model->size_bytes;
  return result.imported.value_or(ImportRecord()).size_bytes;
}

}  // namespace aneprof
