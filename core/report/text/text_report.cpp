#include "core/report/text/text_report.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

#include "core/gates/job_gates.hpp"
#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/parts/wrapping.hpp"
#include "core/report/text/accuracy_text.hpp"
#include "core/report/text/breakdown_text.hpp"
#include "core/report/text/check_text.hpp"
#include "core/report/text/comparison_text.hpp"
#include "core/report/text/diagnosis_text.hpp"
#include "core/report/text/fallback_text.hpp"
#include "core/report/text/fix_text.hpp"
#include "core/report/text/inputs_text.hpp"
#include "core/report/text/job_list_text.hpp"
#include "core/report/text/machine_text.hpp"
#include "core/report/text/model_text.hpp"
#include "core/report/text/operations_text.hpp"
#include "core/report/text/quickest_setting.hpp"

namespace aneprof {
namespace {

using enum Align;

constexpr std::size_t stderr_lines_shown = 10;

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
      has_neural_engine(measurement) ? share(&DeviceShares::ane) : "-",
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
  return fmt::format("{} in {}, from {} to {}{}.",
                     count_text(predict.samples.value(), "prediction", "predictions"),
                     count_text(predict.launches, "launch", "launches"), milliseconds_text(predict.min_ms),
                     milliseconds_text(predict.max_ms),
                     predict.p95_ms ? ", 95% within " + milliseconds_text(predict.p95_ms) : "");
}

std::string failure_text(const Failure& failure) {
  if (!failure.launch || !failure.stage) return failure.detail;
  const char gap = failure.detail.find('\n') == std::string::npos ? ' ' : '\n';
  return fmt::format("{}{}({} launch, {} stage)", failure.detail, gap, *failure.launch, *failure.stage);
}

// Keeps the message's line breaks, because the lines of a compiler's message point at each other.
void add_failure(Table& notes, std::string title, const Failure& failure) {
  const std::string text = failure_text(failure);
  for (const auto line : std::views::split(text, '\n')) {
    notes.add({std::exchange(title, ""), std::string(line.begin(), line.end())});
  }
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

std::string partitions_text(const Partitions& partitions) {
  std::vector<std::string> types;
  std::int64_t nodes = 0;
  for (const auto& [type, count] : partitions.cpu_nodes) {
    types.push_back(fmt::format("{} ({})", type, count));
    nodes += count;
  }
  return fmt::format("Core ML took {}, and {} stayed on ONNX Runtime's CPU{}.",
                     count_text(partitions.count, "partition", "partitions"),
                     count_text(nodes, "node", "nodes"), types.empty() ? "" : ": " + some_of(types, 48));
}

std::string notes_text(const std::vector<Measurement>& measurements) {
  Table notes({left, left});
  for (const Measurement& measurement : measurements) {
    const std::string setting = name_of(measurement.compute_units) + ':';
    if (measurement.predict && measurement.predict->samples)
      notes.add({setting, spread_text(*measurement.predict)});
    if (measurement.peak_neural_memory_bytes) {
      notes.add(
          {setting, fmt::format("The Neural Engine held {}. From macOS 27 the peak memory may include that.",
                                bytes_text(measurement.peak_neural_memory_bytes))});
    }
    if (const std::int64_t count = measurement.placement.value_or(Placement()).ops_without_device;
        count > 0) {
      notes.add({setting, fmt::format("The shares leave out {} that the engine named no device for.",
                                      count_text(count, "op", "ops"))});
    }
    if (measurement.ane_regions && allows_neural_engine(measurement.compute_units))
      notes.add({setting, fmt::format("The model has {}.",
                                      count_text(*measurement.ane_regions, "ANE region", "ANE regions"))});
    if (measurement.partitions) notes.add({setting, partitions_text(*measurement.partitions)});
    if (measurement.error) {
      add_failure(notes, setting, *measurement.error);
      add_stderr(notes, measurement.error->stderr_tail.value_or(""));
    }
    for (const Warning& warning : measurement.warnings) {
      if (warning.code != name_of(WarningCode::test_double))
        notes.add({setting, "Warning: " + printable(warning.message)});
    }
  }
  return notes.text("  ");
}

std::string engine_notices(const JobResult& result) {
  std::string text;
  if (result.imported) {
    text = fmt::format("  Imported, and not measured here. The engine was {}.\n",
                       printable(result.measurements.at(0).engine));
    if (result.imported->prediction) text += wrapped(" ", score_text(*result.imported->prediction));
  }
  for (const EngineInfo& engine : result.machine.engines) {
    const auto gave_times = [&](const Measurement& measurement) {
      return measurement.engine == engine.name && measurement.status == MeasurementStatus::ok;
    };
    const bool ran_the_base =
        result.base_measurements && std::ranges::any_of(*result.base_measurements, gave_times);
    if (engine.name == coreml_engine_name ||
        (!ran_the_base && std::ranges::none_of(result.measurements, gave_times)))
      continue;
    text += fmt::format(
        "  These are not Core ML's timings: {} ran the model{}.\n",
        printable(engine.version ? engine.name + ' ' + *engine.version : "the " + engine.name + " engine"),
        engine.name == onnxruntime_engine_name && result.model && holds_core_ml_ops(result.model->format)
            ? ", lowered to ONNX in float32"
            : "");
    if (engine.note) text += wrapped(" ", printable(*engine.note));
  }
  return text;
}

std::string conditions_text(const Job& job) {
  const std::vector<Measurement>& measurements = job.result->measurements;
  const auto ran = std::ranges::find(measurements, MeasurementStatus::ok, &Measurement::status);
  if (ran == measurements.end() || !job.result->model) return "";
  std::string text = inputs_text(signature_of(*job.result->model, job.request.function).inputs, ran->inputs);
  if (ran->package_compile_ms) {
    text += fmt::format("  Compiling to an .mlmodelc, once before these loads, took {}.\n",
                        milliseconds_text(ran->package_compile_ms));
  }
  return text;
}

std::string predicted_share_text(const JobResult& result) {
  if (!result.predicted || std::ranges::any_of(result.measurements, has_neural_engine)) return "";
  return fmt::format("  Predicted for an {}: {} of the cost is on the ANE.\n",
                     boost::algorithm::to_upper_copy(name_of(result.predicted->chip)),
                     percent_text(result.predicted->ane_percent));
}

std::string upper_bound_text(const UpperBound& upper) {
  Table table({left, right, right});
  for (const Measurement& measurement : upper.measurements) {
    const std::string setting = setting_text(measurement.compute_units, upper.shapes);
    if (measurement.predict && !measurement.error) {
      table.add({setting, milliseconds_text(measurement.predict->median_ms),
                 bytes_text(measurement.peak_memory_bytes)});
    } else {
      table.add({setting, name_of(measurement.status)});
    }
  }
  return "\n  Predict time and memory at the upper bound:\n" + table.text("  ") +
         notes_text(upper.measurements);
}

std::string result_text(const Job& job) {
  const JobResult& result = job.result.value();
  std::string text =
      (result.model ? model_summary_text(*result.model, job.request.function) : printable(job.model.name)) +
      '\n';
  if (std::ranges::any_of(result.measurements, &Measurement::test_double)) {
    text += fmt::format("  TEST DOUBLE: a stand-in for {} made up these figures. None is a measurement.\n",
                        runtime_title_of(result.measurements.at(0).engine));
  }
  text += fmt::format("{}\n{}{}{}{}", measurements_table(result.measurements),
                      quickest_setting_text(result.measurements), notes_text(result.measurements),
                      conditions_text(job), engine_notices(result));
  text += predicted_share_text(result);
  if (result.upper_bound) text += upper_bound_text(*result.upper_bound);
  text += accuracy_text(result, job.request.min_snr_db);
  for (const Measurement& measurement : result.measurements) {
    text += breakdown_text(measurement) + tools_text(measurement);
    if (measurement.operations && !measurement.operations->empty())
      text += '\n' + operations_text(measurement.compute_units, *measurement.operations);
  }
  return text;
}

std::string body_text(const Job& job) {
  if (!has_answer(job)) return printable(job.model.name) + '\n';
  if (job.result->fallback) return fallback_text(*job.result->fallback);
  if (job.result->fix) return fix_text(*job.result->fix);
  if (job.kind == JobKind::check) return check_text(job.result->check.value());
  const std::string findings = findings_summary(job.result->check.value_or(ModelCheck()).findings);
  if (job.result->comparison)
    return findings +
           comparison_text(
               {.comparisons = job.result->comparisons.value(), .comparison = *job.result->comparison}) +
           engine_notices(*job.result) + accuracy_text(*job.result, job.request.min_snr_db);
  return job.result->diagnosis ? diagnosis_text(*job.result->diagnosis) : findings + result_text(job);
}

std::string sources_text(const JobRequest& request) {
  std::string text;
  if (request.base && request.base->hub)
    text += fmt::format("  The base is {}\n", printable(*request.base->hub));
  if (request.model.hub) text += fmt::format("  The model is {}\n", printable(*request.model.hub));
  return text;
}

std::string warnings_text(const Job& job) {
  std::string text;
  for (const Warning& warning : job.warnings.value_or(std::vector<Warning>())) {
    text += fmt::format("  Warning: {}\n", printable(warning.message));
  }
  return text;
}

std::string state_text(const Job& job) {
  // A job that ran to its end has succeeded even if a gate has not, and that word would read as a pass.
  const bool is_no_pass = job.state == JobState::succeeded &&
                          (has_failed(job) || worst_status(gates_of(job)) != GateStatus::passed);
  std::string text = fmt::format("  Job {} {}{}", printable(job.id), has_ended(job.state) ? "" : "is ",
                                 is_no_pass ? "finished" : name_of(job.state));
  if (job.queue_position)
    text += fmt::format(", in place {}{}", *job.queue_position, start_text(job.estimated_start));
  // Any other error is shown beside the setting that it belongs to.
  const bool is_the_jobs_own = job.error && (!has_answer(job) || job.error->is(ErrorCode::timeout));
  text += is_the_jobs_own ? ": " + printable(job.error->detail) : ".";
  if (job.waiting_for) text += ' ' + printable(*job.waiting_for);
  return text + (job.details_removed ? " Its ops and samples are no longer kept.\n" : "\n");
}

}  // namespace

std::string score_text(const ScoredPrediction& score) {
  const Agreement& agreement = score.agreement;
  return fmt::format(
      "Of the {} of {}, our prediction for the {} has the support of {} right, and the device of {}.",
      count_text(agreement.compared, "op", "ops"), printable(score.model.name), name_of(agreement.chip),
      grouped_text(agreement.same_support), grouped_text(agreement.same_device));
}

std::string text_report(const std::vector<Job>& jobs) {
  std::vector<std::string> sections;
  std::string machine_shown;
  for (const Job& job : jobs) {
    if (job.result && machine_text(job.result->machine) != machine_shown) {
      machine_shown = machine_text(job.result->machine);
      sections.push_back(machine_shown);
    }
    sections.push_back(body_text(job) + sources_text(job.request) + warnings_text(job) + state_text(job));
  }
  return fmt::to_string(fmt::join(sections, "\n"));
}

}  // namespace aneprof
