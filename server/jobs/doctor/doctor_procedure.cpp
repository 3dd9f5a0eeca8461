#include "server/jobs/doctor/doctor_procedure.hpp"

#include <cstdlib>

#include "core/doctor/diagnose.hpp"
#include "server/jobs/measuring/subject.hpp"

namespace aneprof {
namespace {

std::int64_t free_disk_bytes(const Facilities& facilities) {
  return static_cast<std::int64_t>(std::filesystem::space(facilities.scratch).available);
}

std::vector<std::string> private_folders(const Facilities& facilities) {
  std::vector<std::string> folders = {facilities.scratch.parent_path()};
  if (const std::optional<CoreMlFolders>& coreml = facilities.coreml_storage.folders()) {
    folders.insert(folders.end(), {coreml->cache, coreml->temporary});
  }
  if (const char* home = std::getenv("HOME")) folders.emplace_back(home);
  return folders;
}

// The doctor's profile tries the first two.
std::vector<EngineTrial> try_other_engines(const Facilities& facilities, JobLaunches& launches) {
  std::vector<EngineTrial> trials;
  for (const EngineInfo& engine : facilities.machine.engines) {
    if (engine.name == coreml_engine_name || engine.name == onnxruntime_engine_name) continue;
    EngineTrial& trial = trials.emplace_back(EngineTrial{.engine = engine});
    if (!engine.available) continue;
    const TemporaryDirectory folder(facilities.scratch);
    LaunchRequest request = request_to(engine, folder.path(), facilities);
    request.compute_units = engine.compute_units.at(0);
    Measurement unreported;
    try {
      launches.launch(request, LaunchKind::trial, unreported);
    } catch (const LaunchError& error) {
      trial.failure = error.detail_with_stderr();
    }
  }
  return trials;
}

}  // namespace

JobOutcome run_doctor(const Job& job, const Facilities& facilities, JobLaunches& launches) {
  const std::int64_t free_before = free_disk_bytes(facilities);
  Job examination = job;
  examination.request.cold = true;
  examination.request.detailed = true;
  JobOutcome outcome = run_profile(examination, facilities, launches);
  outcome.history.clear();

  // A second cold load of the same bytes shows whether a new path really defeats the system's cache.
  examination.request.detailed = false;
  examination.request.launches = 1;
  const JobOutcome repeat =
      outcome.state == JobState::succeeded ? run_profile(examination, facilities, launches) : JobOutcome();
  if (launches.stop() && repeat.error)
    return {.state = repeat.state, .error = repeat.error, .result = outcome.result};

  JobResult& result = outcome.result.value();
  std::vector<EngineTrial> trials =
      launches.stop() ? std::vector<EngineTrial>() : try_other_engines(facilities, launches);
  if (launches.stop() && !outcome.error) return outcome_of_measurements(result.measurements, launches);
  result.diagnosis = diagnose({.first = result,
                               .repeated = repeat.result.value_or(JobResult()).measurements,
                               .trials = std::move(trials),
                               .free_disk_bytes_before = free_before,
                               .free_disk_bytes = free_disk_bytes(facilities),
                               .private_folders = private_folders(facilities),
                               .is_in_a_fleet = facilities.machines.is_fleet()});
  return outcome;
}

}  // namespace aneprof
