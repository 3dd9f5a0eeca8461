#include "core/documents/history/series_points.hpp"

namespace aneprof {
namespace {

// Naming the default function, or leaving it out, is the same benchmark.
std::optional<std::string> function_unless_default(const JobRequest& request, const JobResult& result) {
  const std::string usual = result.model ? result.model->default_function.value_or("main") : "main";
  return request.function.value_or(usual) == usual ? std::nullopt : request.function;
}

// Uses the shapes that actually ran, whether `shapes` or an .npy file set them.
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
  const auto of_launch = definition_of(metric).of_launch;
  std::vector<double> values;
  for (const LaunchRecord& launch : measurement.launches) {
    const std::optional<double> value = of_launch != nullptr ? of_launch(launch) : std::nullopt;
    if (value && launch.kind == "warm") values.push_back(*value);
  }
  return values;
}

}  // namespace

std::map<Metric, double> metrics_of(const Measurement& measurement, const JobResult& result) {
  std::map<Metric, double> metrics;
  for (const Metric metric : every<Metric>()) {
    const MetricDefinition definition = definition_of(metric);
    std::optional<double> value;
    if (definition.of_measurement != nullptr) value = definition.of_measurement(measurement);
    if (!value && definition.of_result != nullptr) value = definition.of_result(result);
    if (value) metrics[metric] = *value;
  }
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
  for (std::size_t place = 0; const Measurement* one : all_measurements(result)) {
    const Measurement& measurement = *one;
    const bool is_at_upper_bound = shapes_at(result, place++).has_value();
    if (measurement.status != MeasurementStatus::ok) continue;
    for (const auto& [metric, value] : metrics_of(measurement, result)) {
      if (is_at_upper_bound && is_of_the_whole_model(metric)) continue;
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
