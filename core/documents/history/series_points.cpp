#include "core/documents/history/series_points.hpp"

namespace aneprof {
namespace {

// Naming the default function, or leaving it out, is the same benchmark.
std::optional<std::string> function_unless_default(const JobRequest& request, const JobResult& result) {
  const std::string usual = result.model ? result.model->default_function.value_or("main") : "main";
  return request.function.value_or(usual) == usual ? std::nullopt : request.function;
}

// The shapes that ran, whether `shapes` or an .npy file set them.
std::map<std::string, Shape> shapes_unless_default(const std::vector<InputSummary>& used,
                                                   const std::vector<Feature>& declared) {
  std::map<std::string, Shape> shapes;
  for (const InputSummary& input : used) {
    if (input.source != InputOrigin::text) shapes[input.name] = input.shape;
  }
  for (const Feature& feature : declared) {
    const auto found = shapes.find(feature.name);
    if (found != shapes.end() && found->second == feature.shape) shapes.erase(found);
  }
  return shapes;
}

std::vector<double> values_by_launch(const Measurement& measurement, Metric metric) {
  std::vector<double> values;
  for (const LaunchRecord& launch : measurement.launches) {
    std::optional<double> value;
    if (metric == Metric::predict_ms) value = launch.median_ms;
    if (metric == Metric::warm_compile_ms) value = launch.load_ms;
    if (metric == Metric::peak_memory_bytes) value = launch.peak_memory_bytes;
    if (value && launch.kind == "warm") values.push_back(*value);
  }
  return values;
}

}  // namespace

std::optional<std::int64_t> size_of_model(const JobResult& result) {
  if (result.model) return result.model->size_bytes;
  return result.imported.value_or(ImportRecord()).size_bytes;
}

std::map<Metric, double> metrics_of(const Measurement& measurement, const JobResult& result) {
  std::map<Metric, double> metrics;
  const auto add = [&](Metric metric, std::optional<double> value) {
    if (value) metrics[metric] = *value;
  };
  add(Metric::cold_compile_ms, measurement.cold_compile_ms);
  add(Metric::warm_compile_ms, measurement.warm_compile_ms);
  add(Metric::peak_memory_bytes, measurement.peak_memory_bytes);
  add(Metric::size_bytes, size_of_model(result));
  if (result.imported) add(Metric::ane_percent, result.imported->ane_percent);
  if (measurement.predict) add(Metric::predict_ms, measurement.predict->median_ms);
  if (measurement.placement) add(Metric::ane_percent, measurement.placement->by_count.ane);
  return metrics;
}

Series series_of(const Job& job, const JobResult& result, const Measurement& measurement) {
  const JobRequest& request = job.request;
  const Timestamp measured_at = result.imported.value_or(ImportRecord()).measured_at.value_or(job.created_at);
  return {.project = project_of(request.context),
          .benchmark = benchmark_of(request.context, job.model.name),
          .engine = measurement.engine + std::string(measurement.test_double ? test_double_suffix : ""),
          .engine_options = without_defaults(request.engine_options),
          .compute_units = measurement.compute_units,
          .function = function_unless_default(request, result),
          .shapes = result.model ? shapes_unless_default(measurement.inputs,
                                                         signature_of(*result.model, request.function).inputs)
                                 : request.shapes,
          .machine = result.machine.name,
          .branch = request.context.branch,
          .points = {{.job = job.id,
                      .commit = request.context.commit,
                      .time = request.context.commit_time.value_or(measured_at),
                      .model = job.model.id,
                      .os_build = result.machine.os_build,
                      .suspect = has_warning(measurement, WarningCode::suspect_timing),
                      .imported = result.imported.has_value()}}};
}

std::vector<Series> history_points(const Job& job, const JobResult& result) {
  std::vector<Series> history;
  for (const Measurement& measurement : result.measurements) {
    if (measurement.status != MeasurementStatus::ok) continue;
    for (const auto& [metric, value] : metrics_of(measurement, result)) {
      Series& series = history.emplace_back(series_of(job, result, measurement));
      series.metric = metric;
      HistoryPoint& point = series.points.front();
      point.value = value;
      if (const std::vector<double> values = values_by_launch(measurement, metric); values.size() > 1) {
        point.low = std::ranges::min(values);
        point.high = std::ranges::max(values);
      }
    }
  }
  return history;
}

}  // namespace aneprof
