#include "server/import/imported_job.hpp"

#include <algorithm>
#include <utility>

#include "core/documents/history/series_points.hpp"
#include "core/stats/shares.hpp"
#include "core/stats/summary.hpp"

namespace aneprof {
namespace {

void add_launches(Measurement& measurement, const std::vector<ImportedLaunch>& launches) {
  std::vector<std::vector<double>> samples;
  std::vector<double> medians;
  std::vector<double> loads;
  std::vector<double> cold_loads;
  std::vector<double> first_predictions;
  for (const ImportedLaunch& launch : launches) {
    if (launch.cold_load_ms)
      measurement.launches.push_back(
          {.kind = "cold", .load_ms = cold_loads.emplace_back(*launch.cold_load_ms)});
    if (launch.first_predict_ms) first_predictions.push_back(*launch.first_predict_ms);
    medians.push_back(launch.median_ms ? *launch.median_ms : median(launch.predict_ms));
    LaunchRecord& record =
        measurement.launches.emplace_back(LaunchRecord{.kind = "warm",
                                                       .load_ms = launch.load_ms,
                                                       .first_predict_ms = launch.first_predict_ms,
                                                       .median_ms = medians.back(),
                                                       .peak_memory_bytes = launch.peak_memory_bytes});
    if (!launch.predict_ms.empty()) record.predict_ms = samples.emplace_back(launch.predict_ms);
    if (launch.load_ms) loads.push_back(*launch.load_ms);
    measurement.peak_memory_bytes = std::max(measurement.peak_memory_bytes, launch.peak_memory_bytes);
  }
  if (!measurement.warm_compile_ms && !loads.empty()) measurement.warm_compile_ms = median(loads);
  if (!measurement.cold_compile_ms && !cold_loads.empty()) measurement.cold_compile_ms = median(cold_loads);
  if (!first_predictions.empty()) measurement.first_predict_ms = median(first_predictions);
  measurement.predict =
      samples.size() == launches.size()
          ? summarise_predictions(samples)
          : PredictStatistics{.median_ms = median(medians), .launches = static_cast<int>(launches.size())};
}

void add_summary(Measurement& measurement, const ImportedSummary& summary) {
  measurement.launches = {{.kind = "warm",
                           .load_ms = measurement.warm_compile_ms,
                           .median_ms = summary.median_ms,
                           .peak_memory_bytes = measurement.peak_memory_bytes}};
  measurement.predict = {.median_ms = summary.median_ms,
                         .mean_ms = summary.mean_ms,
                         .min_ms = summary.min_ms,
                         .max_ms = summary.max_ms,
                         .std_ms = summary.std_ms,
                         .launches = 1,
                         .samples = summary.samples};
}

void explain_gaps(Measurement& measurement) {
  const auto note = [&](const char* field, bool is_there) {
    if (!is_there) measurement.unmeasured[field] = "It was not imported.";
  };
  note("package_compile_ms", measurement.package_compile_ms.has_value());
  note("cold_compile_ms", measurement.cold_compile_ms.has_value());
  note("warm_compile_ms", measurement.warm_compile_ms.has_value());
  note("first_predict_ms", measurement.first_predict_ms.has_value());
  note("predict", measurement.predict.has_value());
  note("peak_memory_bytes", measurement.peak_memory_bytes.has_value());
  note("placement", measurement.placement.has_value());
}

Measurement measurement_of(const ImportedResult& imported, ImportRecord& record) {
  const bool is_double = imported.engine.ends_with(test_double_suffix);
  Measurement measurement{.engine = imported.engine.substr(
                              0, imported.engine.size() - (is_double ? test_double_suffix.size() : 0)),
                          .test_double = is_double,
                          .compute_units = imported.compute_units,
                          .status = imported.error ? MeasurementStatus::failed : MeasurementStatus::ok};
  for (const auto& [name, value] : imported.metrics) {
    definition_of(enum_named<Metric>(name).value()).store(value, measurement, record);
  }
  const bool has_a_lone_median = measurement.predict.has_value();
  if (std::ranges::count(
          std::array{!imported.launches.empty(), imported.predict.has_value(), has_a_lone_median}, true) > 1)
    throw Error(ErrorCode::invalid_request, "Give only one of `launches`, `predict` and `predict_ms`.");
  if (!imported.launches.empty()) add_launches(measurement, imported.launches);
  if (imported.predict) add_summary(measurement, *imported.predict);
  if (has_a_lone_median) add_summary(measurement, {.median_ms = measurement.predict->median_ms});
  measurement.package_compile_ms = imported.package_compile_ms;
  measurement.operations = imported.operations;
  if (imported.operations) measurement.placement = measured_placement(*imported.operations);
  if (imported.error) {
    measurement.error = make_failure(ErrorCode::predict_failed, *imported.error);
  } else {
    explain_gaps(measurement);
  }
  return measurement;
}

NewJob ended_job(Job job, const ImportQuery& given) {
  JobResult& result = job.result.value();
  job.id = new_uuid();
  job.request.context = overlaid(job.request.context, {.project = given.project,
                                                       .benchmark = given.benchmark,
                                                       .branch = given.branch,
                                                       .commit = given.commit,
                                                       .commit_time = given.commit_time,
                                                       .repository = given.repository});
  result.machine.name = given.machine.value_or(result.machine.name);
  result.machine.os_build = given.os_build.value_or(result.machine.os_build);
  std::vector<Series> history = history_points(job, result);
  if (history.empty() && !job.error)
    throw Error(ErrorCode::invalid_request,
                "It has no figure. Give `launches`, `predict_ms` or another metric.");
  return {.request = std::move(job.request),
          .model = job.model,
          .outcome = JobOutcome{.state = job.error ? JobState::failed : JobState::succeeded,
                                .error = job.error,
                                .result = std::move(result),
                                .history = std::move(history)},
          .id = job.id};
}

}  // namespace

NewJob job_of_result(const ImportedResult& imported, const std::string& format, const ImportQuery& given) {
  ImportRecord record{.format = format, .measured_at = imported.measured_at};
  Measurement measurement = measurement_of(imported, record);
  measurement.engine = given.engine.value_or(measurement.engine);
  measurement.compute_units = given.compute_units.value_or(measurement.compute_units);
  const ModelIdentity model{.id = given.model.value_or(imported.model.id.value_or(Digest())),
                            .name = imported.model.name.value_or(
                                given.benchmark.value_or(imported.context.benchmark.value_or("unknown")))};
  return ended_job({.created_at = Timestamp::now(),
                    .model = model,
                    .request = {.model = {.id = model.id, .name = model.name},
                                .compute_units = std::vector{measurement.compute_units},
                                .engine_options = imported.engine_options,
                                .function = imported.function,
                                .shapes = imported.shapes,
                                .context = imported.context},
                    .error = measurement.error,
                    .result = JobResult{.machine = {.name = imported.machine, .os_build = imported.os_build},
                                        .measurements = {measurement},
                                        .imported = record}},
                   given);
}

NewJob job_of_document(Job job, const ImportQuery& given) {
  if (job.kind != JobKind::profile || job.state != JobState::succeeded || !job.result) {
    throw Error(ErrorCode::invalid_request,
                "It is a {} {} job, and only profiles that succeeded are imported. `aneprof jobs --kind "
                "profile --state succeeded --json` lists those.",
                name_of(job.state), name_of(job.kind));
  }
  if (given.engine || given.compute_units)
    throw Error(ErrorCode::invalid_request, "A job has its own engine and compute units, so give neither.");
  JobResult& result = *job.result;
  if (job.error || result.fallback || result.comparison || result.diagnosis)
    throw Error(ErrorCode::invalid_request, "It has fields that no profile that succeeded has.");
  if (!result.imported) result.imported = ImportRecord{.format = "job"};
  if (!result.imported->measured_at) result.imported->measured_at = job.created_at;
  return ended_job(std::move(job), given);
}

}  // namespace aneprof
