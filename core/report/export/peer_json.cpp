#include "core/report/export/peer_json.hpp"

#include <algorithm>

#include "core/json/json_text.hpp"
#include "core/report/export/peer_formats.hpp"
#include "core/report/parts/exported_rows.hpp"
#include "core/report/parts/quantities.hpp"

namespace aneprof {
namespace {

// Bencher has no units. Its own `latency` is in nanoseconds and its `file-size` in bytes.
std::pair<std::string, BencherMetric> bencher_measure(const ExportedRow& row, Metric metric, double value) {
  constexpr double nanoseconds_per_ms = 1e6;
  if (metric == Metric::size_bytes) return {"file-size", {.value = value}};
  if (metric != Metric::predict_ms) {
    std::string slug = name_of(metric);
    std::ranges::replace(slug, '_', '-');
    return {slug, {.value = value}};
  }
  BencherMetric latency{.value = value * nanoseconds_per_ms};
  if (const std::vector<double> medians = row.launch_medians(); medians.size() > 1) {
    latency.lower_value = std::ranges::min(medians) * nanoseconds_per_ms;
    latency.upper_value = std::ranges::max(medians) * nanoseconds_per_ms;
  }
  return {"latency", latency};
}

ActionBenchmark action_benchmark(const ExportedRow& row, Metric metric, double value) {
  const std::string name = name_of(metric);
  const std::size_t unit = name.rfind('_');
  ActionBenchmark point{.name = fmt::format("{} {}", row.name, name.substr(0, unit)),
                        .unit = name.substr(unit + 1),
                        .value = value,
                        .extra = row.result.reproduce.value_or("")};
  // In this format, smaller must be better.
  if (metric == Metric::ane_percent) {
    point.name = row.name + " ops off the ANE";
    point.value = 100 - value;
  } else if (metric == Metric::predicted_ane_percent) {
    point.name = row.name + " predicted cost off the ANE";
    point.value = 100 - value;
  } else if (definition_of(metric).better == Better::higher) {
    point.name += ", negated";
    point.value = -value;
  }
  if (const std::vector<double> medians = row.launch_medians();
      metric == Metric::predict_ms && medians.size() > 1)
    point.range = fmt::format("± {:.3g}", (std::ranges::max(medians) - std::ranges::min(medians)) / 2);
  return point;
}

}  // namespace

std::string bencher_json(const Batch& batch) {
  BencherMetrics document;
  for (const ExportedRow& row : exported_rows(batch)) {
    for (const auto& [metric, value] : row.metrics) {
      document[row.name].insert(bencher_measure(row, metric, value));
    }
  }
  return to_json_text(document) + '\n';
}

std::string action_benchmark_json(const Batch& batch) {
  std::vector<ActionBenchmark> points;
  for (const ExportedRow& row : exported_rows(batch)) {
    for (const auto& [metric, value] : row.metrics) {
      points.push_back(action_benchmark(row, metric, value));
    }
  }
  return to_json_text(points) + '\n';
}

// Each launch is a repetition.
std::string google_benchmark_json(const Batch& batch) {
  GoogleReport report{.context = {.executable = "aneprof"}};
  std::int64_t family = 0;
  for (const ExportedRow& row : exported_rows(batch)) {
    if (!row.measurement.predict) continue;
    report.context.date = time_text(row.job.created_at);
    report.context.host_name = row.result.machine.name;
    if (row.result.machine.cpu_count) report.context.num_cpus = *row.result.machine.cpu_count;
    const std::vector<double> medians = row.launch_medians();
    for (std::int64_t index = 0; index < std::ssize(medians); ++index) {
      report.benchmarks.push_back({.name = row.name,
                                   .family_index = family,
                                   .run_name = row.name,
                                   .repetitions = std::ssize(medians),
                                   .repetition_index = index,
                                   .iterations = std::max<std::int64_t>(
                                       1, row.measurement.predict->samples.value_or(1) / std::ssize(medians)),
                                   .real_time = medians[index]});
    }
    ++family;
  }
  return to_json_text(report) + '\n';
}

}  // namespace aneprof
