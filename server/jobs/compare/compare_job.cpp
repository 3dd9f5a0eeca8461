#include "server/jobs/compare/compare_job.hpp"

#include "core/gates/model_gates.hpp"
#include "server/jobs/admission/reproducing_command.hpp"
#include "server/jobs/compare/compare_procedure.hpp"

namespace aneprof {
namespace {

ModelIdentity recorded_base_of(const JobRequest& request, const std::string& model_name,
                               const BaseFinders& bases) {
  const std::string project = project_of(request.context);
  const std::string benchmark = benchmark_of(request.context, model_name);
  const BaseReference& base = request.base.value();
  BaseFinder finder = bases.along({base.commit.value()},
                                  base.branch ? BaseFinder::Branches{base.branch} : BaseFinder::Branches());
  const std::optional<FoundRecord> found = finder.nearest(project, benchmark);
  if (!found) {
    throw Error(
        ErrorCode::not_found,
        "{} has recorded {:?} of project {:?} at commit {:?}. Name the branch that did as `base.branch`, or "
        "give the base by `id` or `path`.",
        base.branch ? fmt::format("No job of {:?}", *base.branch) : "No job of a main branch", benchmark,
        project, *base.commit);
  }
  if (const std::optional<Digest> id = finder.usable_model_of(found->record))
    return {.id = *id, .name = found->record.model.name};
  throw Error(ErrorCode::not_found,
              "The model that {:?} had at commit {:?} was deleted, cleaned up or damaged. Send {} again.",
              benchmark, *base.commit, found->record.model.id.text());
}

}  // namespace

void check_compare_fields(FieldCheck& check) {
  const JobRequest& request = check.request();
  if (!request.base) {
    throw Error(ErrorCode::invalid_request, "`base` and the `kind` \"compare\" go together. Add {}.",
                R"("base": {"id": …}, the model before the change)");
  }
  if (request.base->branch && !request.base->commit)
    throw Error(ErrorCode::invalid_request,
                "`base.branch` says who recorded `base.commit`, so it needs that.");
  if (check.arrival() != Arrival::in_a_suite) {
    if (request.cold == true || request.save_outputs) {
      throw Error(ErrorCode::invalid_request,
                  "A compare job takes neither `cold` nor `save_outputs`. To compare cold loads, name "
                  "cold_compile_ms in `gates`.");
    }
    check.warn({{"launches", request.launches != check.defaults().launches}},
               "A compare job has a launch a side for each of its `pairs`.");
  }
  if (request.base->inputs && request.dataset)
    throw Error(ErrorCode::invalid_request,
                "Both models get the samples of `dataset`, so the base can have no `inputs` of its own.");
  check.warn({{"pairs_budget_s", request.pairs && request.pairs_budget_s}}, "`pairs` takes its place.");
  check_timing_fields(check);
}

// The stored request names its base by a stored model's id and name.
NewJob admit_compare(Admission& admission) {
  JobRequest& request = admission.request();
  request.cold = request.cold.value_or(false);
  admission.find_model(ModelNeed::runnable);
  admission.check_run();

  BaseReference& base = request.base.value();
  if (base.compute_units && base.compute_units->size() > 1 &&
      base.compute_units->size() != request.compute_units.value_or(std::vector<ComputeUnits>()).size()) {
    throw Error(ErrorCode::invalid_request,
                "`base.compute_units` needs one setting, or one for each of `compute_units`.");
  }
  if (base.commit) {
    admission.settle_benchmark(Claim::look_only);
    const ModelIdentity recorded =
        recorded_base_of(request, admission.model().name, admission.context().bases);
    base.id = recorded.id;
    base.name = base.name.value_or(recorded.name);
  }
  const ModelDescription model = admission.find_other({.id = base.id, .path = base.path, .name = base.name});
  base.id = model.id;
  base.name = model.name;
  base.path = base.commit = base.branch = std::nullopt;
  admission.check_other(request_for_base(request, model, admission.context().lab.own_machine()), model);

  // A suite's `min_snr_db` must mean the same on the main branch, where there is no base.
  const bool is_in_a_suite = admission.arrival() == Arrival::in_a_suite;
  if (request.min_snr_db && !request.reference && !has_expected_outputs(request) && !is_in_a_suite)
    request.reference = AccuracyReference{.id = model.id, .name = model.name};
  admission.settle_reference();
  if (!request.gates) request.gates = default_gates(model, admission.model(), is_in_a_suite);
  if (is_in_a_suite && !request.simulate && has_gate(request, check_gate) &&
      admission.model().size_bytes <= largest_simulated_by_default_bytes)
    request.simulate = true;
  // The samples are used even if no gate needs them.
  if (request.dataset && !has_gate(request, outputs_gate)) request.accuracy = true;
  // A comparison brings its own base, and so may run on any machine.
  return admission.queued_job(Affinity::none);
}

JobOutcome run_compare_job(const Job& job, const JobRun& run) {
  return compare_settings(job, compare_plan_of(job.request, run), run);
}

std::string reproduce_compare(const Job& job, const JobResult& result) {
  const JobRequest& request = job.request;
  const BaseReference& base = request.base.value();
  ReproducingCommand command(JobKind::compare, job.id);
  command.add(base.id.value().text());
  command.add_request(job.request, job.model);
  command.add_timing(job.request, job.model, result);
  command.set("--gate", request.gates);
  for (const auto& [metric, floor] : request.floors.value_or(std::map<std::string, Floor>())) {
    command.set(fmt::format("--floor={}.percent", metric), floor.percent);
    command.set(fmt::format("--floor={}.absolute", metric), floor.absolute);
  }
  command.set("--base-name", base.name);
  command.set("--base-engine", base.engine);
  command.add_engine_options("--base-", base.engine_options.value_or(EngineOptions()));
  command.set("--base-units", base.compute_units);
  command.add_inputs("--base-", base.shapes.value_or(std::map<std::string, Shape>()),
                     base.inputs.value_or(std::map<std::string, InputSource>()));
  return command.text();
}

}  // namespace aneprof
