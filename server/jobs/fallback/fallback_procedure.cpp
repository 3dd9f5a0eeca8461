#include "server/jobs/fallback/fallback_procedure.hpp"

#include <string>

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
  return make_failure(ErrorCode::load_failed, detail + " `aneprof fallback --predict` needs no plan.");
}

}  // namespace

JobOutcome run_fallback(const Job& job, const Facilities& facilities, JobLaunches& launches) {
  Job planning = job;
  planning.request.detailed = true;
  JobOutcome outcome = run_profile(planning, facilities, launches);
  if (outcome.state != JobState::succeeded) return outcome;

  JobResult& result = outcome.result.value();
  if (!result.measurements.at(0).placement)
    return {.state = JobState::failed, .error = without_a_plan(result.measurements.at(0)), .result = result};
  try {
    result.fallback = facilities.fallbacks.explain(result, job.request);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::canceled) throw;
    return {.state = JobState::failed, .error = to_failure(error), .result = result};
  }
  return outcome;
}

JobOutcome predict_fallback(const JobRequest& request, const ModelDescription& model,
                            const Facilities& facilities) {
  Fallback fallback =
      facilities.fallbacks.predict(model, request.chip.value_or(default_chip), request.function);
  note_unused_compute_units(fallback, request.compute_units);
  JobResult result{.machine = facilities.machine, .model = model, .fallback = std::move(fallback)};
  result.reproduce = reproducing_command(request, {.id = model.id, .name = model.name}, result);
  return {.state = JobState::succeeded, .result = std::move(result)};
}

}  // namespace aneprof
