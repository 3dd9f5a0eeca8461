#include "server/worker/launch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/engines/registry.hpp"
#include "core/fallback/analysis.hpp"
#include "core/fix/fix_search.hpp"
#include "core/graph_diff/diff_launch.hpp"
#include "core/measure/apple_host.hpp"
#include "core/measure/cooldown.hpp"
#include "core/measure/first_overflow.hpp"
#include "core/measure/input_plan.hpp"
#include "core/measure/inputs.hpp"
#include "core/measure/machine.hpp"
#include "core/measure/sample_runs.hpp"
#include "core/measure/shared_inputs.hpp"
#include "core/measure/simulation.hpp"
#include "core/measure/timed_loop.hpp"
#include "core/measure/trial.hpp"
#include "core/model/content_id.hpp"
#include "core/model/graph/npy.hpp"
#include "core/stats/drift.hpp"
#include "core/stats/summary.hpp"
#include "core/system/files.hpp"
#include "core/system/mapped_file.hpp"
#include "core/system/stopwatch.hpp"

namespace aneprof {
namespace {

LaunchResult probe(const LaunchRequest& request) {
  Machine machine = describe_machine();
  machine.engines = probe_engines(request.allowed_engines);
  return {.machine = machine, .folders = find_coreml_folders()};
}

LaunchResult inspect(const LaunchRequest& request) {
  ModelDescription model = describe_any_model(request.model_path, request.model.format);
  model.content_id = content_id_of(request.model_path, model, request.model_files);
  return {.model = std::move(model)};
}

void warn_of_drift(const std::vector<double>& samples, LaunchResult& result) {
  const std::optional<Drift> drift = find_drift(samples);
  if (!drift) return;
  const std::string_view advice = drift->late_ms < drift->early_ms
                                      ? "It may not have warmed up: raise `warmup_s` (--warmup-s)."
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
            "random, supply real ones with `inputs` (--input).",
            output.name, summary.nan_count, summary.infinity_count)));
  }
  result.outputs.push_back(std::move(summary));
}

// Adds the shapes to any error, because an assumed shape or too small a default is the likeliest cause.
double time_first_prediction(LoadedModel& model, const LaunchRequest& request,
                             const LaunchResult& result) try {
  return model.time_prediction();
} catch (const Error& error) {
  std::string detail;
  for (const Warning& warning : result.warnings) {
    detail += warning.message + ' ';
  }
  for (const Feature& input : signature_of(request.model, request.job.function).inputs) {
    const auto used = std::ranges::find(result.inputs, input.name, &InputSummary::name);
    if (input.shape_range && used != result.inputs.end())
      detail += fmt::format("{:?} had the shape {}, and you can give another with `shapes` (--shape). ",
                            input.name, used->shape);
  }
  throw Error(error.code(), "{}{}", detail, error.what());
}

void take_outputs(LoadedModel& model, const LaunchRequest& request, LaunchResult& result) {
  std::vector<NamedTensor> outputs;
  try {
    outputs = model.outputs();
  } catch (const Error& error) {
    result.warnings.push_back(
        make_warning(WarningCode::outputs_unread,
                     fmt::format("The times stand, but the outputs could not be read. {}", error.what())));
  }
  for (const NamedTensor& output : outputs) {
    take_output(output, request, result);
  }
}

LaunchRequest with_input_shapes(LaunchRequest request) {
  const bool needs_them = request.kind == LaunchKind::fallback ? !request.job.shapes.empty()
                                                               : request.model.format == ModelFormat::tflite;
  if (!needs_them) return request;
  const SharedInputs shared = plan_shared_inputs(request);
  for (const InputPlan& plan : shared.plans) {
    request.input_shapes[plan.name] = plan.shape;
  }
  return request;
}

void load_and_predict(const LaunchRequest& request, const StageListener& announce,
                      const ResultListener& deliver, const std::function<void()>& wait_for_turn) {
  const bool takes_turns = request.kind == LaunchKind::turns;
  if (takes_turns && request.job.engine_options.threads) keep_to_cores(*request.job.engine_options.threads);
  LaunchResult result;
  LaunchRecord& record = result.record.emplace();
  record = {
      .kind = name_of(request.kind), .started_at = Timestamp::now(), .machine_state = read_machine_state()};
  const std::unique_ptr<Engine> engine = start_engine(request.engine);
  const LaunchRequest shaped = with_input_shapes(request);
  engine->prepare_timed_load(shaped);

  announce(Stage::load);
  const Stopwatch loading;
  const std::unique_ptr<LoadedModel> model = engine->load(shaped);
  record.load_ms = loading.milliseconds();
  read_peak_memory(record);

  if (request.kind == LaunchKind::warm || takes_turns) {
    announce(Stage::inputs);
    Inputs inputs = make_inputs(request, *engine);
    result.inputs = std::move(inputs.summaries);
    result.warnings = std::move(inputs.warnings);
    model->set_inputs(std::move(inputs.values));

    announce(Stage::first_predict);
    record.first_predict_ms = time_first_prediction(*model, request, result);
    announce(Stage::predict);
    Blocks timed = takes_turns ? time_blocks(*model, request.job, wait_for_turn)
                               : Blocks{.samples = time_predictions(*model, request.job)};
    const std::vector<double>& samples = record.predict_ms.emplace(std::move(timed.samples));
    result.block_medians_ms = std::move(timed.medians);
    read_peak_memory(record);
    record.median_ms = median(samples);
    if (!takes_turns) warn_of_drift(samples, result);

    announce(Stage::outputs);
    take_outputs(*model, request, result);
  }
  model->add_figures(result);
  record.finished_at = Timestamp::now();
  // Deliver the result before the model is destroyed, because destroying it can crash or hang.
  deliver(result);
}

LaunchResult plan(const LaunchRequest& request) {
  const std::unique_ptr<Engine> engine = start_engine(request.engine);
  Plan found = engine->plan(request, [&] { return make_inputs(request, *engine).values; });
  return {.operations = std::move(found.operations),
          .ane_regions = found.ane_regions,
          .partitions = std::move(found.partitions),
          .warnings = std::move(found.warnings)};
}

// Predicts once from a fresh state, so that the outputs do not depend on how long a timed loop ran.
LaunchResult predict_once(const LaunchRequest& request, const StageListener& announce) {
  const std::unique_ptr<Engine> engine = start_engine(request.engine);
  announce(Stage::load);
  const std::unique_ptr<LoadedModel> model = engine->load(request);
  model->set_inputs(make_inputs(request, *engine).values);
  announce(Stage::predict);
  model->predict();
  LaunchResult result;
  for (const NamedTensor& output : model->outputs()) {
    take_output(output, request, result);
  }
  return result;
}

LaunchResult predict_on_samples(const LaunchRequest& request, const StageListener& announce) {
  const std::unique_ptr<Engine> engine = start_engine(request.engine);
  announce(Stage::load);
  const std::unique_ptr<LoadedModel> model = request.kind == LaunchKind::reference
                                                 ? engine->load_probed(request, overflow_probes)
                                                 : engine->load(request);
  announce(Stage::predict);
  return run_samples(*model, request);
}

LaunchResult compile(const LaunchRequest& request) {
  const auto destination = std::filesystem::path(request.cache_directory) / compiled_model_name;
  return {.compile_ms = start_engine(request.engine)->compile(request, destination)};
}

}  // namespace

void perform_launch(const LaunchRequest& request, const StageListener& announce,
                    const ResultListener& deliver, const std::function<void()>& wait_for_turn) {
  run_as_user_initiated();
  switch (request.kind) {
    case LaunchKind::probe: deliver(probe(request)); break;
    case LaunchKind::inspect:
      announce(Stage::read);
      deliver(inspect(request));
      break;
    case LaunchKind::check_inputs:
      announce(Stage::inputs);
      plan_shared_inputs(request);
      check_samples(request);
      deliver({});
      break;
    case LaunchKind::fallback:
      announce(Stage::read);
      analyse_fallback(with_input_shapes(request),
                       [&](Fallback fallback) { deliver({.fallback = std::move(fallback)}); });
      break;
    case LaunchKind::diff:
      announce(Stage::read);
      deliver(diff_models(request));
      break;
    case LaunchKind::stay_awake:
      keep_mac_awake();
      deliver({});
      break;
    case LaunchKind::settle:
      announce(Stage::cooldown);
      deliver({.cooldown = wait_for_quiet(request.job.cooldown_s.value())});
      break;
    case LaunchKind::compile:
      announce(Stage::compile);
      deliver(compile(request));
      break;
    case LaunchKind::cross_compile:
      announce(Stage::compile);
      deliver({.cross_compilation = start_engine(request.engine)->cross_compile(request)});
      break;
    case LaunchKind::plan:
      announce(Stage::plan);
      deliver(plan(request));
      break;
    case LaunchKind::details:
      announce(Stage::plan);
      deliver({.operations = start_engine(request.engine)->details(request)});
      break;
    case LaunchKind::trial:
      announce(Stage::load);
      try_engine(request);
      deliver({});
      break;
    case LaunchKind::simulate:
      announce(Stage::predict);
      deliver(simulate_numbers(request));
      break;
    case LaunchKind::fix: deliver({.fix = fix_model(request, announce)}); break;
    case LaunchKind::outputs: deliver(predict_once(request, announce)); break;
    case LaunchKind::reference:
    case LaunchKind::accuracy: deliver(predict_on_samples(request, announce)); break;
    case LaunchKind::prime:
    case LaunchKind::cold:
    case LaunchKind::turns:
    case LaunchKind::warm: load_and_predict(request, announce, deliver, wait_for_turn);
  }
}

}  // namespace aneprof
