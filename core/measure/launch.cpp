#include "core/measure/launch.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/measure/apple_host.hpp"
#include "core/measure/input_plan.hpp"
#include "core/measure/inputs.hpp"
#include "core/measure/machine.hpp"
#include "core/measure/timed_loop.hpp"
#include "core/model/describe.hpp"
#include "core/model/npy.hpp"
#include "core/stats/drift.hpp"
#include "core/stats/summary.hpp"
#include "core/system/files.hpp"

namespace aneprof {
namespace {

LaunchResult probe() {
  Machine machine = describe_machine();
  machine.engines = probe_engines();
  return {.machine = machine, .folders = find_coreml_folders()};
}

void warn_of_drift(const std::vector<double>& samples, LaunchResult& result) {
  const std::optional<Drift> drift = find_drift(samples);
  if (!drift) return;
  const std::string_view advice = drift->late_ms < drift->early_ms
                                      ? "It may not have warmed up: raise `warmup_s`."
                                      : "The machine may have been busy or hot.";
  result.warnings.push_back(make_warning(
      WarningCode::drift, fmt::format("Predict time moved from {:.3g} ms to {:.3g} ms within one launch. {}",
                                      drift->early_ms, drift->late_ms, advice)));
}

void take_output(const NamedTensor& output, const LaunchRequest& request, LaunchResult& result) {
  if (request.outputs_directory) {
    write_file(fmt::format("{}/{}.npy", *request.outputs_directory, result.outputs.size()),
               to_npy(output.tensor));
  }
  OutputSummary summary{
      .name = output.name, .dtype = name_of(output.tensor.type()), .shape = output.tensor.shape()};
  output.tensor.for_each_value([&](double value) {
    summary.nan_count += std::isnan(value) ? 1 : 0;
    summary.infinity_count += std::isinf(value) ? 1 : 0;
  });
  if (summary.nan_count + summary.infinity_count > 0) {
    result.warnings.push_back(make_warning(
        WarningCode::non_finite_output,
        fmt::format(
            "Output {:?} has {} NaN and {} infinite values, which can change the timing. If the inputs were "
            "random, supply real ones with `inputs` or --input.",
            output.name, summary.nan_count, summary.infinity_count)));
  }
  result.outputs.push_back(std::move(summary));
}

// A shape that had to be assumed is the likeliest reason for a failure here.
double time_first_prediction(LoadedModel& model, const std::vector<Warning>& input_warnings) try {
  return time_one_prediction(model);
} catch (const Error& error) {
  std::string detail;
  for (const Warning& warning : input_warnings) {
    detail += warning.message + ' ';
  }
  throw Error(error.code(), "{}{}", detail, error.what());
}

LaunchResult load_and_predict(const LaunchRequest& request, const StageListener& announce) {
  LaunchResult result;
  LaunchRecord& record = result.record.emplace();
  record = {
      .kind = name_of(request.kind), .started_at = Timestamp::now(), .machine_state = read_machine_state()};
  const std::unique_ptr<Engine> engine = start_engine(request.engine);

  announce(Stage::load);
  const Stopwatch loading;
  const std::unique_ptr<LoadedModel> model = engine->load(request);
  record.load_ms = loading.milliseconds();
  record.peak_memory_bytes = peak_memory_bytes();

  if (request.kind == LaunchKind::warm) {
    announce(Stage::inputs);
    Inputs inputs = make_inputs(request, *engine);
    result.inputs = std::move(inputs.summaries);
    result.warnings = std::move(inputs.warnings);
    model->set_inputs(std::move(inputs.values));

    announce(Stage::first_predict);
    record.first_predict_ms = time_first_prediction(*model, result.warnings);
    announce(Stage::predict);
    const std::vector<double>& samples = record.predict_ms.emplace(time_predictions(*model, request.job));
    record.peak_memory_bytes = peak_memory_bytes();
    record.median_ms = median(samples);
    warn_of_drift(samples, result);

    announce(Stage::outputs);
    for (const NamedTensor& output : model->outputs()) {
      take_output(output, request, result);
    }
  }
  record.finished_at = Timestamp::now();
  return result;
}

LaunchResult plan(const LaunchRequest& request) {
  const std::unique_ptr<Engine> engine = start_engine(request.engine);
  return {.operations = engine->plan(request, [&] { return make_inputs(request, *engine).values; })};
}

}  // namespace

LaunchResult perform_launch(const LaunchRequest& request, const StageListener& announce) {
  run_as_user_initiated();
  switch (request.kind) {
    case LaunchKind::probe: return probe();
    case LaunchKind::inspect:
      announce(Stage::read);
      return {.model = describe_model(request.model_path, request.model.format)};
    case LaunchKind::check_inputs:
      announce(Stage::inputs);
      plan_inputs(request);
      return {};
    case LaunchKind::stay_awake: keep_mac_awake(); return {};
    case LaunchKind::compile:
      announce(Stage::compile);
      return {.compile_ms = start_engine(request.engine)
                                ->compile(request, std::filesystem::path(request.cache_directory) /
                                                       compiled_model_name)};
    case LaunchKind::plan: announce(Stage::plan); return plan(request);
    case LaunchKind::details:
      announce(Stage::plan);
      return {.operations = start_engine(request.engine)->details(request)};
    case LaunchKind::prime:
    case LaunchKind::cold:
    case LaunchKind::warm: break;
  }
  return load_and_predict(request, announce);
}

}  // namespace aneprof
