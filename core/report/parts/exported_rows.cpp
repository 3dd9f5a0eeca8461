#include "core/report/parts/exported_rows.hpp"

#include <fmt/ranges.h>

#include "core/documents/history/series_points.hpp"

namespace aneprof {
namespace {

std::string exported_name(const Series& series) {
  std::string name = fmt::format("{}/{}", series.benchmark, name_of(series.compute_units));
  if (series.engine != coreml_engine_name) name += '/' + series.engine;
  if (series.function) name += '/' + *series.function;
  for (const auto& [input, shape] : series.shapes) {
    name += fmt::format("/{}={}", input, fmt::join(shape, "x"));
  }
  return name;
}

}  // namespace

std::vector<double> ExportedRow::launch_medians() const {
  std::vector<double> medians;
  for (const LaunchRecord& launch : measurement.launches) {
    if (launch.median_ms) medians.push_back(*launch.median_ms);
  }
  return medians;
}

std::vector<ExportedRow> exported_rows(const Batch& batch) {
  std::vector<ExportedRow> rows;
  std::map<std::string, int> uses;
  for (const Job& job : batch.jobs) {
    if (!job.result || job.state != JobState::succeeded) continue;
    for (std::size_t place = 0; const Measurement* one : all_measurements(*job.result)) {
      const Measurement& measurement = *one;
      const bool is_at_upper_bound = shapes_at(*job.result, place++).has_value();
      if (measurement.status != MeasurementStatus::ok) continue;
      const Series series = series_of(job, *job.result, measurement);
      std::string name = exported_name(series);
      if (job.request.on && job.request.on->chip) name += '/' + *job.request.on->chip;
      if (const int use = ++uses[name]; use > 1) name += fmt::format(" ({})", use);
      rows.push_back({.job = job,
                      .result = *job.result,
                      .measurement = measurement,
                      .series = series,
                      .name = name,
                      .metrics = metrics_of(measurement, *job.result),
                      .is_at_upper_bound = is_at_upper_bound});
    }
  }
  return rows;
}

}  // namespace aneprof
