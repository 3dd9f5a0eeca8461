#include "server/jobs/fallback/fallback_job.hpp"

#include "core/documents/history/series_points.hpp"
#include "core/gates/budget_gates.hpp"
#include "server/jobs/admission/reproducing_command.hpp"
#include "server/jobs/profile/profile_procedure.hpp"

namespace aneprof {
namespace {

Failure without_a_plan(const Measurement& measurement) {
  std::string detail = measurement.unmeasured.contains("placement") ? measurement.unmeasured.at("placement")
                                                                    : "Core ML gave no plan.";
  for (const Warning& warning : measurement.warnings) {
    if (warning.code != name_of(WarningCode::test_double)) detail += ' ' + warning.message;
  }
  if (measurement.engine == coreml_engine_name) detail += " `aneprof fallback --predict` needs no plan.";
  return make_failure(ErrorCode::load_failed, detail);
}

void check_prediction(Admission& admission) {
  const JobRequest& request = admission.request();
  std::vector<std::string> unused;
  if (!request.inputs.empty()) unused.emplace_back("inputs");
  if (!texts_of(request.engine_options).empty()) unused.emplace_back("engine_options");
  if (request.cold == true) unused.emplace_back("cold");
  if (request.detailed) unused.emplace_back("detailed");
  if (request.on) unused.emplace_back("on");
  if (unused.empty()) return;
  admission.warn_of_unused(
      fmt::format("The fallback was predicted from the graph, without `{}`.", fmt::join(unused, "` or `")));
}

JobOutcome predicted_outcome(const JobRequest& request, const ModelDescription& model,
                             const AdmissionContext& context) {
  Fallback fallback = context.fallbacks.predict_with_other_functions(model, request);
  note_unused_compute_units(fallback, request.compute_units);
  JobResult result{.machine = context.lab.own_machine(), .model = model, .fallback = std::move(fallback)};
  result.reproduce =
      reproduce_fallback({.model = {.id = model.id, .name = model.name}, .request = request}, result);
  return {.state = JobState::succeeded, .result = std::move(result)};
}

}  // namespace

void check_fallback_fields(FieldCheck& check) {
  check_fields_without_a_base(check);
  const JobRequest& request = check.request();
  const JobRequest& defaults = check.defaults();
  if (request.compute_units && request.compute_units->size() > 1)
    throw Error(ErrorCode::invalid_request, "A fallback job takes one setting as its `compute_units`.");
  if (request.min_snr_db || request.accuracy || request.save_outputs) {
    throw Error(
        ErrorCode::invalid_request,
        "A fallback job makes no prediction, so it takes none of `accuracy`, `min_snr_db` and `save_outputs` "
        "(--accuracy, --min-snr, --save-outputs). Profile the model for those.");
  }
  if (has_budgets(request) || request.reference || request.dataset) {
    throw Error(ErrorCode::invalid_request,
                "A fallback job checks no budget and no outputs, so it takes none of `reference`, `dataset` "
                "and `{}`. Profile the model for those.",
                fmt::join(budget_names(), "`, `"));
  }
  check.warn({{"launches", request.launches != defaults.launches},
              {"iterations", request.iterations.has_value()},
              {"warmup_iterations", request.warmup_iterations != defaults.warmup_iterations},
              {"warmup_s", request.warmup_s.has_value()},
              {"budget_s", request.budget_s != defaults.budget_s},
              {"cooldown_s", request.cooldown_s != defaults.cooldown_s},
              {"samples", request.samples}},
             "A fallback job times nothing.");
}

NewJob admit_fallback(Admission& admission) {
  JobRequest& request = admission.request();
  request.cold = request.cold.value_or(false);
  admission.find_model(ModelNeed::graph);
  const bool names_another_engine =
      request.engine && *request.engine != runtime_of(admission.model().format).engine;
  if (names_another_engine || !admission.candidates().keep_measurers_of_fallback(admission.model())) {
    check_prediction(admission);
    return admission.ended_job(predicted_outcome(request, admission.model(), admission.context()));
  }
  request.compute_units = request.compute_units.value_or(std::vector{ComputeUnits::cpu_and_neural_engine});
  if (request.chip || request.os)
    admission.warn_of_unused(fmt::format(
        "`{}` is only for a prediction, and this fallback was measured on the machine's own chip.",
        request.chip ? "chip" : "os"));
  admission.check_run();
  admission.settle_benchmark(Claim::keep);
  return admission.queued_job();
}

JobOutcome run_fallback_job(const Job& job, const JobRun& run) {
  JobOutcome outcome =
      measure_settings(job, {.is_cold = job.request.cold.value(), .depth = PlanDepth::details}, run);
  if (outcome.state != JobState::succeeded) return outcome;
  JobResult& result = outcome.result.value();
  if (!result.measurements.at(0).placement)
    return {.state = JobState::failed, .error = without_a_plan(result.measurements.at(0)), .result = result};
  try {
    result.fallback = run.fallbacks.explain(result, job.request);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::canceled) throw;
    return {.state = JobState::failed, .error = to_failure(error), .result = result};
  }
  outcome.history = history_points(job, result);
  return outcome;
}

std::string reproduce_fallback(const Job& job, const JobResult& result) {
  ReproducingCommand command(JobKind::fallback);
  command.add_request(job.request, job.model);
  if (result.fallback && result.fallback->source == FallbackSource::predicted) {
    command.add("--predict");
    command.set("--chip", result.fallback->chip);
  }
  command.add_inputs("--", job.request.shapes, {});
  return command.text();
}

}  // namespace aneprof
