#include "server/jobs/measuring/measurement_summary.hpp"

#include <algorithm>

#include "core/stats/shares.hpp"
#include "core/stats/summary.hpp"

namespace aneprof {
namespace {

// Drift warnings all count as the same: each launch's has different figures, and one example is enough.
bool says_the_same(const Warning& one, const Warning& other) {
  return one.code == other.code && (one.message == other.message || one.code == name_of(WarningCode::drift));
}

// The compile time stays that of the first load. Every other time becomes the median of the warm launches.
void take_medians(Breakdown& summary, const std::vector<Breakdown>& launches) {
  for (const BreakdownTime& time : breakdown_times) {
    std::vector<double> values;
    for (const Breakdown& launch : launches) {
      if (const Omittable<double>& value = launch.*time.field) values.push_back(*value);
    }
    if (!values.empty() && time.field != &Breakdown::compile_ms) summary.*time.field = median(values);
  }
  settle_rate(summary);
}

void summarise_breakdowns(Measurement& measurement) {
  std::vector<Breakdown> wholes;
  std::map<std::size_t, std::vector<Breakdown>> parts;
  for (const LaunchRecord& launch : measurement.launches) {
    if (!launch.predict_ms) continue;
    if (launch.breakdown) wholes.push_back(*launch.breakdown);
    for (std::size_t place = 0; const Breakdown& part : launch.programs.value_or(std::vector<Breakdown>())) {
      parts[place++].push_back(part);
    }
  }
  if (measurement.breakdown) take_medians(*measurement.breakdown, wholes);
  for (std::size_t place = 0; measurement.programs && place < measurement.programs->size(); ++place) {
    take_medians((*measurement.programs)[place], parts[place]);
  }
}

}  // namespace

void add_first_load(Measurement& measurement, const LaunchRecord& launch) {
  measurement.breakdown = launch.breakdown;
  measurement.programs = launch.programs;
}

void add_warm_launch(Measurement& measurement, LaunchResult launch) {
  if (measurement.outputs.empty()) {
    measurement.inputs = std::move(launch.inputs);
    measurement.outputs = std::move(launch.outputs);
  }
  for (Warning& warning : launch.warnings) {
    const auto repeats = [&](const Warning& earlier) { return says_the_same(earlier, warning); };
    if (std::ranges::none_of(measurement.warnings, repeats))
      measurement.warnings.push_back(std::move(warning));
  }
  measurement.launches.push_back(std::move(launch.record).value());
}

void summarise_warm_launches(Measurement& measurement) {
  std::vector<double> loads;
  std::vector<double> first_predictions;
  std::vector<std::vector<double>> samples;
  for (const LaunchRecord& launch : measurement.launches) {
    if (!launch.predict_ms) continue;
    samples.push_back(*launch.predict_ms);
    if (launch.recompiled) continue;
    loads.push_back(launch.load_ms.value());
    first_predictions.push_back(launch.first_predict_ms.value());
    measurement.peak_memory_bytes = std::max(measurement.peak_memory_bytes, launch.peak_memory_bytes);
    if (launch.peak_neural_memory_bytes.value_or(0) > measurement.peak_neural_memory_bytes.value_or(0))
      measurement.peak_neural_memory_bytes = launch.peak_neural_memory_bytes;
  }
  measurement.predict = summarise_predictions(samples);
  summarise_breakdowns(measurement);
  if (loads.empty()) {
    for (const char* figure : {"warm_compile_ms", "first_predict_ms", "peak_memory_bytes"}) {
      measurement.unmeasured[figure] = "Every warm launch had to compile again.";
    }
    return;
  }
  measurement.warm_compile_ms = median(loads);
  measurement.first_predict_ms = median(first_predictions);
  if (!measurement.peak_memory_bytes) {
    measurement.unmeasured["peak_memory_bytes"] = "The system did not report it.";
  }
}

void add_plan(Measurement& measurement, LaunchResult plan) {
  std::vector<OperationResult>& operations = plan.operations;
  measurement.ane_regions = plan.ane_regions;
  measurement.partitions = plan.partitions;
  std::ranges::move(plan.warnings, std::back_inserter(measurement.warnings));
  if (plan.partitions && plan.partitions->count > 0) {
    measurement.unmeasured["placement"] =
        "ONNX Runtime does not say which devices Core ML chose inside a partition.";
  } else {
    measurement.placement = measured_placement(operations);
    if (!measurement.placement)
      measurement.unmeasured["placement"] = "The engine named a device for no op of this model.";
  }
  measurement.operations = std::move(operations);
}

void add_details(Measurement& measurement, std::vector<OperationResult> rows) {
  std::vector<OperationResult>& operations = measurement.operations.value();
  std::multimap<std::string, std::size_t> unjoined;
  for (std::size_t index = 0; index < operations.size(); ++index) {
    unjoined.emplace(operations[index].name, index);
  }
  for (OperationResult& row : rows) {
    const auto [match, end] = unjoined.equal_range(row.name);
    if (match == end) {
      row.internal = true;
      operations.push_back(std::move(row));
    } else {
      operations[match->second].detail = std::move(row.detail);
      unjoined.erase(match);
    }
  }
}

}  // namespace aneprof
