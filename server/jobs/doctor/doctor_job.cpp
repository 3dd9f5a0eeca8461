#include "server/jobs/doctor/doctor_job.hpp"

#include <cstdlib>

#include "core/doctor/diagnose.hpp"
#include "core/tools/python_tools.hpp"
#include "server/jobs/admission/reproducing_command.hpp"
#include "server/jobs/profile/profile_job.hpp"
#include "server/jobs/profile/profile_procedure.hpp"

namespace aneprof {
namespace {

std::vector<std::string> private_folders(const JobRun& run) {
  std::vector<std::string> folders = run.engines.outside_folders();
  folders.insert(folders.begin(), run.workspace.scratch.parent_path());
  if (const char* home = std::getenv("HOME")) folders.emplace_back(home);
  return folders;
}

// Core ML and ONNX Runtime are left out, since the doctor's own model runs on them.
std::vector<EngineTrial> try_other_engines(const JobRun& run) {
  std::vector<EngineTrial> trials;
  for (const EngineInfo& engine : run.machine.engines) {
    if (engine.name == coreml_engine_name || engine.name == onnxruntime_engine_name) continue;
    EngineTrial& trial = trials.emplace_back(EngineTrial{.engine = engine});
    if (!engine.available) continue;
    const TemporaryDirectory folder(run.workspace.scratch);
    LaunchRequest request = request_to(engine, folder.path(), run);
    request.compute_units = engine.compute_units.at(0);
    Measurement unreported;
    try {
      run.launches.launch(request, LaunchKind::trial, unreported);
    } catch (const LaunchError& error) {
      trial.failure = error.detail_with_stderr();
    }
  }
  return trials;
}

}  // namespace

void check_doctor_fields(FieldCheck& check) {
  check_profile_fields(check);
  check.warn({{"cold", check.request().cold == false}}, "The doctor always loads cold.");
}

NewJob admit_doctor(Admission& admission) {
  admission.request().cold = admission.request().cold.value_or(true);
  admission.find_model(ModelNeed::runnable);
  admission.check_run();
  admission.settle_reference();
  return admission.queued_job();
}

JobOutcome run_doctor_job(const Job& job, const JobRun& run) {
  const JobLaunches& launches = run.launches;
  const std::int64_t free_before = run.workspace.blobs.free_bytes();
  ProfilePlan plan = profile_plan_of(job.request);
  plan.is_cold = true;
  plan.depth = PlanDepth::details;
  JobOutcome outcome = measure_settings(job, plan, run);

  // A second cold load of the same bytes shows whether a new path really defeats the system's cache.
  const ProfilePlan repetition{.is_cold = true, .warm_launches = 1};
  const JobOutcome repeat =
      outcome.state == JobState::succeeded ? measure_settings(job, repetition, run) : JobOutcome();
  if (launches.stop() && repeat.error)
    return {.state = repeat.state, .error = repeat.error, .result = outcome.result};

  JobResult& result = outcome.result.value();
  std::vector<EngineTrial> trials = launches.stop() ? std::vector<EngineTrial>() : try_other_engines(run);
  if (launches.stop() && !outcome.error) return outcome_of_measurements(result.measurements, launches);
  result.diagnosis = diagnose({.first = result,
                               .repeated = repeat.result.value_or(JobResult()).measurements,
                               .trials = std::move(trials),
                               .tools = list_tools(),
                               .free_disk_bytes_before = free_before,
                               .free_disk_bytes = run.workspace.blobs.free_bytes(),
                               .private_folders = private_folders(run),
                               .is_in_a_fleet = run.lab.uses_the_local_network()});
  return outcome;
}

std::string reproduce_doctor(const Job& /*job*/, const JobResult& /*result*/) {
  return ReproducingCommand(JobKind::doctor).text();
}

}  // namespace aneprof
