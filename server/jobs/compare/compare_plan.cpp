#include "server/jobs/compare/compare_plan.hpp"

#include "core/diff/other_model.hpp"

namespace aneprof {

JobRequest request_for_base(const JobRequest& request, const ModelDescription& base, const Machine& machine) {
  const BaseReference& given = request.base.value();
  JobRequest own = request_for_other_model(request, base);
  own.model = {.id = base.id, .name = given.name.value_or(base.name)};
  if (given.engine) own.engine = given.engine;
  for (const EngineInfo& engine : machine.engines) {
    if (engine.name == given.engine)
      own.engine_options =
          only_those_named(own.engine_options, engine.options.value_or(std::vector<std::string>()));
  }
  own.engine_options = overlaid(own.engine_options, given.engine_options.value_or(EngineOptions()));
  return own;
}

ComparePlan compare_plan_of(const JobRequest& request, const JobRun& run) {
  const JobRequest base =
      request_for_base(request, run.workspace.models.get(request.base.value().id.value()), run.machine);
  return {.base = {.id = base.model.id.value(), .name = base.model.name.value()},
          .base_request = base,
          .may_interleave = request.interleave.value_or(true),
          .depth = request.detailed ? PlanDepth::details : PlanDepth::devices,
          .compares_cold_loads = has_gate(request, name_of(Metric::cold_compile_ms)),
          .compares_tails = base.engine_options.realtime || request.engine_options.realtime,
          .times_a_cold_load = request.max_cold_compile_ms.has_value(),
          .checks_accuracy = request.min_snr_db || request.reference,
          .saves_outputs = request.save_outputs};
}

}  // namespace aneprof
