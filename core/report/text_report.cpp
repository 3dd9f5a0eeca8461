#include "core/report/text_report.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <span>

#include "core/report/model_text.hpp"
#include "core/report/quantities.hpp"
#include "core/report/table.hpp"

namespace aneprof {
namespace {

using enum Align;

constexpr std::size_t stderr_lines_shown = 10;

std::string machine_text(const Machine& machine) {
  constexpr double gibibyte = 1 << 30;
  return printable(fmt::format("{}: {}, {}, {:.0f} GiB, {} {} ({})", machine.name, machine.chip,
                               count_text(machine.cpu_count, "core", "cores"),
                               static_cast<double>(machine.memory_bytes) / gibibyte, machine.os,
                               machine.os_version, machine.os_build)) +
         '\n';
}

std::vector<std::string> measurement_row(const Measurement& measurement) {
  const std::string setting = name_of(measurement.compute_units);
  if (measurement.error && measurement.error->is(ErrorCode::canceled)) return {setting, "canceled"};
  if (measurement.status != MeasurementStatus::ok) return {setting, name_of(measurement.status)};
  const auto share = [&](double DeviceShares::* device) {
    return percent_text(measurement.placement ? std::optional(measurement.placement->by_count.*device)
                                              : std::nullopt);
  };
  return {
      setting,
      share(&DeviceShares::cpu),
      share(&DeviceShares::gpu),
      share(&DeviceShares::ane),
      milliseconds_text(measurement.cold_compile_ms),
      milliseconds_text(measurement.warm_compile_ms),
      milliseconds_text(measurement.predict ? std::optional(measurement.predict->median_ms) : std::nullopt),
      bytes_text(measurement.peak_memory_bytes)};
}

std::string measurements_table(const std::vector<Measurement>& measurements) {
  Table table({left, right, right, right, right, right, right, right});
  table.add({"Compute units", "CPU", "GPU", "ANE", "Cold compile", "Warm compile", "Predict", "Memory"});
  for (const Measurement& measurement : measurements) {
    table.add(measurement_row(measurement));
  }
  return table.text("  ");
}

std::string spread_text(const PredictStatistics& predict) {
  return fmt::format("{} in {}, from {} to {}{}.", count_text(predict.samples, "prediction", "predictions"),
                     count_text(predict.launches, "launch", "launches"), milliseconds_text(predict.min_ms),
                     milliseconds_text(predict.max_ms),
                     predict.p95_ms ? ", 95% within " + milliseconds_text(predict.p95_ms) : "");
}

std::string failure_text(const Failure& failure) {
  if (!failure.launch || !failure.stage) return failure.detail;
  return fmt::format("{} ({} launch, {} stage)", failure.detail, *failure.launch, *failure.stage);
}

void add_stderr(Table& notes, std::string_view tail) {
  std::vector<std::string> lines;
  for (const auto line : std::views::split(tail, '\n')) {
    if (!line.empty()) lines.emplace_back(line.begin(), line.end());
  }
  for (const std::string& line : std::span(lines).last(std::min(lines.size(), stderr_lines_shown))) {
    notes.add({"", "stderr: " + printable(line)});
  }
}

std::string notes_text(const std::vector<Measurement>& measurements) {
  Table notes({left, left});
  for (const Measurement& measurement : measurements) {
    const std::string setting = name_of(measurement.compute_units) + ':';
    if (measurement.predict) notes.add({setting, spread_text(*measurement.predict)});
    if (measurement.error) {
      notes.add({setting, failure_text(*measurement.error)});
      add_stderr(notes, measurement.error->stderr_tail.value_or(""));
    }
    for (const Warning& warning : measurement.warnings) {
      notes.add({setting, "Warning: " + printable(warning.message)});
    }
  }
  return notes.text("  ");
}

std::string engine_notices(const JobResult& result) {
  std::string text;
  for (const EngineInfo& engine : result.machine.engines) {
    const auto gave_times = [&](const Measurement& measurement) {
      return measurement.engine == engine.name && measurement.status == MeasurementStatus::ok;
    };
    if (engine.name == "coreml" || std::ranges::none_of(result.measurements, gave_times)) continue;
    text += fmt::format("  These are not Core ML's timings: {} {} ran the model{}.\n", printable(engine.name),
                        printable(engine.version.value_or("")),
                        result.model.format == ModelFormat::onnx ? "" : ", lowered to ONNX in float32");
  }
  return text;
}

std::string operations_text(ComputeUnits units, std::vector<OperationResult> operations) {
  std::ranges::stable_sort(operations, std::greater(), [](const OperationResult& operation) {
    return std::pair(operation.time_ms, operation.cost_percent);
  });
  Table table({right, right, left, left, left});
  table.add({"Time", "Share", "Device", "Type", "Op"});
  for (const OperationResult& operation : operations) {
    table.add({milliseconds_text(operation.time_ms), percent_text(operation.cost_percent),
               name_of(operation.device), operation.type, operation.name});
  }
  const bool all_timed =
      std::ranges::all_of(operations, [](const auto& one) { return one.time_ms.has_value(); });
  return fmt::format(
      "\n  Ops with {}, slowest first. The profiler's own cost is part of these times.\n{}{}", name_of(units),
      table.text("  "),
      all_timed ? ""
                : "  An op with no time was fused into another, optimised away, or in a branch not taken.\n");
}

std::string result_text(const JobResult& result) {
  std::string text =
      fmt::format("{}\n{}\n{}{}", model_summary_text(result.model), measurements_table(result.measurements),
                  notes_text(result.measurements), engine_notices(result));
  for (const Measurement& measurement : result.measurements) {
    if (measurement.operations) text += operations_text(measurement.compute_units, *measurement.operations);
  }
  return text;
}

std::string state_text(const Job& job) {
  std::string text =
      fmt::format("  Job {} {}{}", printable(job.id), has_ended(job.state) ? "" : "is ", name_of(job.state));
  if (job.queue_position) text += fmt::format(", in place {}", *job.queue_position);
  // Any other error stands beside its setting.
  const bool is_the_jobs_own = job.error && (!job.result || job.error->is(ErrorCode::timeout));
  return text + (is_the_jobs_own ? ": " + printable(job.error->detail) : ".") + '\n';
}

}  // namespace

std::string text_report(const std::vector<Job>& jobs) {
  std::vector<std::string> sections;
  std::string machine_shown;
  for (const Job& job : jobs) {
    if (job.result && machine_text(job.result->machine) != machine_shown) {
      machine_shown = machine_text(job.result->machine);
      sections.push_back("Machine " + machine_shown);
    }
    sections.push_back((job.result ? result_text(*job.result) : printable(job.model.name) + '\n') +
                       state_text(job));
  }
  return fmt::to_string(fmt::join(sections, "\n"));
}

}  // namespace aneprof
