#include "server/jobs/check/check_job.hpp"

#include <algorithm>

#include "core/gates/budget_gates.hpp"
#include "core/gates/check_gates.hpp"
#include "core/gates/check_report.hpp"
#include "server/jobs/admission/reproducing_command.hpp"
#include "server/jobs/check/compiler_check.hpp"
#include "server/jobs/check/expected_outputs.hpp"
#include "server/jobs/measuring/model_checks.hpp"

namespace aneprof {
namespace {

JobOutcome outcome_of_check(ModelCheck check, const ModelDescription& model, const Machine& machine) {
  settle(check);
  return {.state = JobState::succeeded,
          .result = JobResult{.machine = machine,
                              .model = model,
                              .gates = std::vector{gate_of_check(check)},
                              .check = std::move(check)}};
}

}  // namespace

void check_check_fields(FieldCheck& check) {
  check_fields_without_a_base(check);
  const JobRequest& request = check.request();
  check.warn({{"engine", request.engine.has_value()},
              {"compute_units", request.compute_units.has_value()},
              {"cold", request.cold.has_value()},
              {"ops", request.ops},
              {"detailed", request.detailed},
              {"engine_options", !texts_of(request.engine_options).empty()}},
             "A check simulates the model on the CPU, and times nothing.");
  if (has_budgets(request) || request.reference) {
    throw Error(ErrorCode::invalid_request,
                "A check job has no budgets, and no `reference`. Profile the model for those, or give "
                "expected outputs in `dataset`.");
  }
}

NewJob admit_check(Admission& admission) {
  JobRequest& request = admission.request();
  request.engine.reset();
  request.compute_units.reset();
  admission.find_model(ModelNeed::graph);
  const ModelDescription& model = admission.model();
  const AdmissionContext& context = admission.context();
  if (definition_of(model.format).compiles_for_other_chips && request.chip) {
    admission.check_run();
    return admission.queued_job();
  }
  ModelCheck check = context.fallbacks.check_graph(model, request, true);
  const std::optional<NotChecked> gap = reason_not_to_simulate(check, model, request, true);
  const bool is_ruled_out = std::ranges::any_of(check.not_checked, [](const NotChecked& one) {
    return one.what == FindingKind::numbers && !one.by_choice;
  });
  const bool has_an_engine = admission.candidates().keep_runners_of(onnxruntime_engine_name);
  if (!gap && !is_ruled_out && has_an_engine && (model.runnable || model.weights_withheld)) {
    request.engine = std::string(onnxruntime_engine_name);
    admission.check_run();
    return admission.queued_job();
  }
  if (!is_ruled_out) {
    std::erase_if(check.not_checked, [](const NotChecked& one) { return one.what == FindingKind::numbers; });
    check.not_checked.push_back(gap.value_or(NotChecked{
        .what = FindingKind::numbers,
        .why = "No machine has ONNX Runtime, which the run needs. `aneprof doctor` says how to get it."}));
  }
  if (has_expected_outputs(request))
    check.not_checked.push_back(
        {.what = FindingKind::numbers,
         .why = "The model was not run, so it was not compared with the expected outputs."});
  if (!request.inputs.empty() || request.dataset)
    admission.warn_of_unused("The model was not run, so the inputs were not used.");
  JobOutcome outcome = outcome_of_check(std::move(check), model, context.lab.own_machine());
  outcome.result.value().reproduce =
      reproduce_check({.model = {.id = model.id, .name = model.name}, .request = request}, *outcome.result);
  return admission.ended_job(std::move(outcome));
}

JobOutcome run_check_job(const Job& job, const JobRun& run) {
  ModelDescription model = run.workspace.models.get(job.model.id);
  model.name = job.model.name;
  ModelCheck check = run.fallbacks.check_graph(model, job.request, true);
  if (definition_of(model.format).compiles_for_other_chips) {
    ask_the_compiler(check, model, run);
  } else {
    simulate(check, model, job.request, run);
    if (has_expected_outputs(job.request)) compare_with_expected_outputs(check, model, job.request, run);
  }
  if (const std::optional<Failure>& stop = run.launches.stop())
    return {.state = stop->is(ErrorCode::canceled) ? JobState::canceled : JobState::failed, .error = stop};
  return outcome_of_check(std::move(check), model, run.machine);
}

std::string reproduce_check(const Job& job, const JobResult& /*result*/) {
  ReproducingCommand command(JobKind::check, job.id);
  command.add_request(job.request, job.model);
  command.set("--chip", job.request.chip);
  if (job.request.simulate == false) command.add("--graph-only");
  command.add_inputs("--", job.request.shapes, job.request.inputs);
  if (job.request.dataset) command.add("--dataset=" + job.id);
  return command.text();
}

}  // namespace aneprof
