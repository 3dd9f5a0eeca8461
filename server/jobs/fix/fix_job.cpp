#include "server/jobs/fix/fix_job.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "core/documents/rewrite.hpp"
#include "core/gates/budget_gates.hpp"
#include "core/gates/check_gates.hpp"
#include "server/jobs/admission/reproducing_command.hpp"
#include "server/jobs/fix/fix_cases.hpp"
#include "server/jobs/fix/races.hpp"
#include "server/jobs/fix/rewriting.hpp"

namespace aneprof {
namespace {

void check_rewrite_names(const JobRequest& request) {
  const std::vector<std::string> skipped = request.skip.value_or(std::vector<std::string>());
  std::ranges::for_each(skipped, rewrite_named);
  for (const Omittable<std::vector<std::string>>* names : {&request.only, &request.allow}) {
    for (const std::string& name : names->value_or(std::vector<std::string>())) {
      if (std::ranges::count(skipped, rewrite_named(name).name) > 0)
        throw Error(ErrorCode::invalid_request, "The rewrite {} is both asked for and skipped. Keep one.",
                    name);
    }
  }
}

void require_room_for_functions(const ModelDescription& model, const JobRequest& request) {
  constexpr int first_version_with_functions = 9;
  constexpr int first_ios_with_functions = 18;
  if (!request.more_shapes || model.specification_version >= first_version_with_functions ||
      (request.min_os && ios_version_of(request.min_os) >= first_ios_with_functions))
    return;
  throw Error(
      ErrorCode::invalid_request,
      "A function for each shape needs iOS 18 or macOS 15, and {:?} runs on earlier systems. Allow that "
      "by setting `min_os` (--min-os) to ios18, or give one shape.",
      model.name);
}

}  // namespace

void check_fix_fields(FieldCheck& check) {
  check_fields_without_a_base(check);
  const JobRequest& request = check.request();
  check_rewrite_names(request);
  check.warn({{"engine", request.engine.has_value()},
              {"cold", request.cold.has_value()},
              {"ops", request.ops},
              {"detailed", request.detailed},
              {"engine_options", !texts_of(request.engine_options).empty()}},
             "A fix proves its rewrites on the CPU, and races them on Core ML.");
  // Here `min_snr_db` is the agreement that a rewrite needs, and not a budget.
  JobRequest others = request;
  others.min_snr_db.reset();
  if (has_budgets(others) || request.reference || has_expected_outputs(request)) {
    throw Error(ErrorCode::invalid_request,
                "A fix job has no budgets, and holds the outputs against the original's float32. Profile the "
                "result for a budget, a `reference` or expected outputs.");
  }
  if (request.compute_units && request.compute_units->size() > 1)
    throw Error(ErrorCode::invalid_request, "A fix job races with one setting as its `compute_units`.");
  if (request.more_shapes && request.shapes.empty())
    throw Error(ErrorCode::invalid_request, "`more_shapes` follow the first set, so they need `shapes`.");
}

NewJob admit_fix(Admission& admission) {
  JobRequest& request = admission.request();
  admission.find_model(ModelNeed::graph);
  const ModelDescription& model = admission.model();
  if (const std::optional<std::string> obstacle = obstacle_to_rewriting(model))
    throw Error(ErrorCode::unsupported_model, "{:?} cannot be fixed. {}", model.name, *obstacle);
  require_room_for_functions(model, request);
  const std::vector<FixCase> cases = fix_cases_of(model, request);
  // The job is admitted as a run of its first case on the engine that proves the rewrites.
  const JobRequest asked = request;
  request = request_of_case(asked, cases.front());
  request.engine = std::string(onnxruntime_engine_name);
  request.compute_units.reset();
  request.engine_options = {};
  admission.check_run();
  for (const FixCase& one : cases | std::views::drop(1)) {
    admission.context().models.check_inputs(request_of_case(asked, one), model);
  }
  request = asked;
  admission.candidates().keep_holders_of(PythonTool::coremltools);
  return admission.queued_job();
}

JobOutcome run_fix_job(const Job& job, const JobRun& run) {
  ModelDescription model = run.workspace.models.get(job.model.id);
  model.name = job.model.name;
  try {
    Fix fix = race_rewrites(job, model, rewrite_model(model, job.request, run), run);
    if (const std::optional<Failure>& stop = run.launches.stop()) throw LaunchError(*stop);
    const Gate gate = gate_of_check(fix.after);
    return {.state = JobState::succeeded,
            .result = JobResult{
                .machine = run.machine, .model = model, .gates = std::vector{gate}, .fix = std::move(fix)}};
  } catch (const LaunchError& error) {
    return {.state = error.failure().is(ErrorCode::canceled) ? JobState::canceled : JobState::failed,
            .error = error.failure()};
  }
}

std::string reproduce_fix(const Job& job, const JobResult& result) {
  const JobRequest& request = job.request;
  ReproducingCommand command(JobKind::fix, job.id);
  command.add_request(request, job.model);
  command.set("--chip", std::optional(result.fix.value().before.chip));
  command.set("--only", request.only);
  command.set("--skip", request.skip);
  command.set("--allow", request.allow);
  command.add_inputs("--", request.shapes, request.inputs);
  for (const auto& shapes : request.more_shapes.value_or(std::vector<std::map<std::string, Shape>>())) {
    command.add_inputs("--", shapes, {});
  }
  if (request.dataset) command.add("--dataset=" + job.id);
  command.add("--output=fixed.mlpackage");
  return command.text();
}

}  // namespace aneprof
