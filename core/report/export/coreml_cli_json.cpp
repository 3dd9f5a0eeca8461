#include "core/report/export/coreml_cli_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>

#include "core/json/json_text.hpp"
#include "core/report/export/coreml_cli.hpp"

namespace aneprof {
namespace {

using namespace coreml_cli;

double rounded(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::round(value * scale) / scale;
}

Hardware hardware_of(const Machine& machine, Timestamp time) {
  constexpr double gibibyte = 1 << 30;
  const bool is_double = std::ranges::any_of(machine.engines, &EngineInfo::test_double);
  std::string timestamp = time.text();
  // Python before 3.11 cannot parse a timestamp that ends in Z.
  timestamp.replace(timestamp.size() - 1, 1, "+00:00");
  return {.device = machine.architecture,
          .chip = machine.chip + (is_double ? " (test double)" : ""),
          .ram = machine.memory_bytes
                     ? fmt::format("{:.0f}GB", static_cast<double>(*machine.memory_bytes) / gibibyte)
                     : "",
          .os_version = fmt::format("{} {}", machine.os, machine.os_version),
          .timestamp = timestamp};
}

std::vector<TypedName> typed_names(const std::vector<Feature>& features,
                                   const std::map<std::string, std::string>& types) {
  std::vector<TypedName> names;
  for (const Feature& feature : features) {
    if (types.contains(feature.name)) names.push_back({.name = feature.name, .type = types.at(feature.name)});
  }
  return names;
}

Metadata metadata_of(const ModelDescription& model) {
  const ModelMetadata& own = model.metadata;
  Metadata metadata;
  if (const auto& summary = model.compiler_summary) {
    metadata = {.model_type = summary->model_type,
                .compute_precision = summary->compute_precision,
                .storage_precision = summary->storage_precision,
                .spec_version = model.specification_version.value_or(0),
                .availability = summary->availability,
                .op_histogram = summary->op_histogram,
                .coremltools_version = own.coremltools_version.value_or(""),
                .source = own.source.value_or(""),
                .inputs = typed_names(model.inputs, summary->input_types),
                .outputs = typed_names(model.outputs, summary->output_types)};
  }
  metadata.description = own.description;
  metadata.author = own.author;
  metadata.license = own.license;
  metadata.version = own.version;
  return metadata;
}

Latency latency_of(const Measurement& measurement) {
  if (!measurement.predict) return {.error = measurement.error.value_or(Failure()).detail};
  const PredictStatistics& predict = *measurement.predict;
  const auto shown = [](std::optional<double> time) {
    return time ? Omittable<double>(rounded(*time, 3)) : std::nullopt;
  };
  Latency latency{.compile_ms = shown(measurement.warm_compile_ms),
                  .median_ms = shown(predict.median_ms),
                  .mean_ms = shown(predict.mean_ms),
                  .min_ms = shown(predict.min_ms),
                  .max_ms = shown(predict.max_ms)};
  if (!predict.samples) return latency;
  const auto samples = static_cast<double>(*predict.samples);
  // coreml-cli gives the population standard deviation, whereas aneprof stores the sample standard deviation.
  latency.std_ms = shown(predict.std_ms.value_or(0) * std::sqrt((samples - 1) / samples));
  latency.iterations = *predict.samples / predict.launches;
  return latency;
}

Op op_of(const OperationResult& operation) {
  Op op{.name = operation.name,
        .type = operation.versioned_type.value_or(operation.type),
        .device = operation.device ? name_of(*operation.device) : "unknown",
        .cost_percent = rounded(operation.cost_percent.value_or(0), 4)};
  if (const auto& detail = operation.detail) {
    op.detailed = Detail{.selected_backend = detail->selected_backend.value_or(""),
                         .supported_backends = detail->supported_backends,
                         .estimated_runtime_ms = detail->estimated_ms,
                         .validation_messages = detail->validation_messages};
  }
  return op;
}

Result result_of(const Measurement& measurement, bool lists_ops) {
  Result result{.compute_units = measurement.compute_units, .latency = latency_of(measurement)};
  if (measurement.engine != coreml_engine_name) result.engine = measurement.engine;
  if (const auto& placement = measurement.placement) {
    const DeviceShares shares = placement->by_cost.value_or(placement->by_count);
    result.summary = {.cpu_percent = rounded(shares.cpu, 2),
                      .gpu_percent = rounded(shares.gpu, 2),
                      .ane_percent = rounded(shares.ane, 2)};
  } else {
    result.error =
        measurement.error ? measurement.error->detail : "Core ML gave no plan that can be believed.";
  }
  if (!lists_ops) return result;
  result.operations.emplace();
  for (const OperationResult& operation : measurement.operations.value_or(std::vector<OperationResult>())) {
    if (!operation.internal) result.operations->push_back(op_of(operation));
  }
  return result;
}

// coreml-cli gives one cold compile time, that of `all`, which is also the setting that aneprof runs first.
ProfiledModel profile_of(const Job& job, const std::string& path) {
  ProfiledModel model{.model_path = path,
                      .model_name = job.model.name,
                      .metadata = metadata_of(job.result.value().model.value_or(ModelDescription()))};
  for (const Measurement& measurement : job.result->measurements) {
    if (measurement.cold_compile_ms && !model.cold_compile_ms)
      model.cold_compile_ms = rounded(*measurement.cold_compile_ms, 3);
    model.results.push_back(
        result_of(measurement, job.request.ops || job.request.detailed || measurement.operations));
  }
  return model;
}

// coreml-cli groups ops by their exact message, and has two fixed labels for ops without a message.
std::vector<Reason> reasons_of(const std::vector<FallbackOperation>& operations) {
  std::vector<Reason> reasons;
  std::map<std::string, std::size_t> places;
  for (const FallbackOperation& op : operations) {
    if (op.device != Device::cpu) continue;
    const std::string label = op.message.value_or(
        op.ane_supported == true ? "ANE supported but scheduler chose CPU" : "ANE not available for this op");
    const auto [place, is_new] = places.emplace(label, reasons.size());
    Reason& reason = is_new ? reasons.emplace_back(Reason{.reason = label}) : reasons[place->second];
    ++reason.count;
    ++reason.op_types[op.versioned_type.value_or(op.type)];
    reason.estimated_cpu_runtime_ms += op.estimated_cpu_ms.value_or(0);
    reason.ops.push_back(op.name);
  }
  for (Reason& reason : reasons) {
    reason.estimated_cpu_runtime_ms = rounded(reason.estimated_cpu_runtime_ms, 4);
  }
  std::ranges::stable_sort(reasons, std::greater(), &Reason::count);
  return reasons;
}

AnalysedModel analysis_of(const Fallback& fallback, const std::string& path) {
  const OpCounts& counts = fallback.counts;
  Analysis analysis{.compute_units = fallback.compute_units,
                    .total_ops = counts.total,
                    .ane_ops = counts.ane,
                    .gpu_ops = counts.gpu,
                    .cpu_ops = counts.cpu,
                    .ane_percent = rounded(fallback.placement.by_count.ane, 1),
                    .reasons = reasons_of(fallback.operations.value())};
  if (fallback.source == FallbackSource::predicted) {
    analysis.source = name_of(fallback.source);
    analysis.chip = name_of(fallback.chip.value());
  }
  return {.model_path = path, .model_name = fallback.model.name, .fallback = analysis};
}

}  // namespace

std::string coreml_cli_json(const std::vector<Job>& jobs, const std::vector<std::string>& paths) {
  const Hardware hardware = hardware_of(jobs.at(0).result.value().machine, jobs.back().finished_at.value());
  if (jobs.front().kind == JobKind::fallback) {
    Output<AnalysedModel> output{.hardware = hardware};
    std::ranges::transform(jobs, paths, std::back_inserter(output.models),
                           [](const Job& job, const std::string& path) {
                             return analysis_of(job.result.value().fallback.value(), path);
                           });
    return to_json_text(output) + '\n';
  }
  Output<ProfiledModel> output{.hardware = hardware};
  std::ranges::transform(jobs, paths, std::back_inserter(output.models), profile_of);
  return to_json_text(output) + '\n';
}

std::string coreml_cli_json(const Machine& machine, const std::vector<Chip>& chips,
                            const std::function<Fallback(Chip)>& predict) {
  Output<AnalysedModel> output{.hardware = hardware_of(machine, Timestamp::now())};
  for (const Chip chip : chips) {
    const Fallback fallback = predict(chip);
    output.models.push_back(analysis_of(fallback, fallback.model.name));
  }
  return to_json_text(output) + '\n';
}

}  // namespace aneprof
