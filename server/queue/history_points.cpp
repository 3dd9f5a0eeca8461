#include "server/queue/history_points.hpp"

namespace aneprof {
namespace {

std::map<Metric, std::optional<double>> metrics_of(const Measurement& measurement,
                                                   const ModelDescription& model) {
  std::map<Metric, std::optional<double>> metrics = {
      {Metric::cold_compile_ms, measurement.cold_compile_ms},
      {Metric::warm_compile_ms, measurement.warm_compile_ms},
      {Metric::peak_memory_bytes, measurement.peak_memory_bytes},
      {Metric::size_bytes, model.size_bytes}};
  if (measurement.predict) metrics[Metric::predict_ms] = measurement.predict->median_ms;
  if (measurement.placement) metrics[Metric::ane_percent] = measurement.placement->by_count.ane;
  return metrics;
}

// Naming the default function, or leaving it out, is the same benchmark.
std::optional<std::string> function_unless_default(const JobRequest& request, const ModelDescription& model) {
  const bool is_default = !request.function || *request.function == model.default_function.value_or("main");
  return is_default ? std::nullopt : request.function;
}

EngineOptions without_defaults(EngineOptions options) {
  if (options.reshape_frequency == ReshapeFrequency::frequent) options.reshape_frequency.reset();
  if (options.specialization_strategy == SpecializationStrategy::standard)
    options.specialization_strategy.reset();
  if (options.low_precision_gpu_accumulation == false) options.low_precision_gpu_accumulation.reset();
  return options;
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

}  // namespace

std::vector<Series> history_points(const Job& job, const JobResult& result) {
  const JobContext& context = job.request.context;
  HistoryPoint point{.job = job.id,
                     .commit = context.commit,
                     .time = context.commit_time.value_or(job.created_at),
                     .model = job.model.id,
                     .os_build = result.machine.os_build};
  std::vector<Series> history;
  for (const Measurement& measurement : result.measurements) {
    if (measurement.status != MeasurementStatus::ok) continue;
    Series series{.project = project_of(context),
                  .benchmark = benchmark_of(context, job.model.name),
                  .engine = measurement.engine + (measurement.test_double ? "_test_double" : ""),
                  .engine_options = without_defaults(job.request.engine_options),
                  .compute_units = measurement.compute_units,
                  .function = function_unless_default(job.request, result.model),
                  .shapes = shapes_unless_default(measurement.inputs,
                                                  signature_of(result.model, job.request.function).inputs),
                  .machine = result.machine.name,
                  .branch = context.branch};
    point.suspect = has_warning(measurement, WarningCode::suspect_timing);
    for (const auto& [metric, value] : metrics_of(measurement, result.model)) {
      if (!value) continue;
      point.value = *value;
      series.metric = metric;
      series.points = {point};
      history.push_back(series);
    }
  }
  return history;
}

}  // namespace aneprof
