#include "server/jobs/job_executor.hpp"

#include "server/jobs/job_kinds.hpp"
#include "server/models/input_files.hpp"

namespace aneprof {
namespace {

std::vector<LocalFile> fetch_files_of(const Job& job, const Workspace& workspace) {
  std::vector<LocalFile> files = fetch_tensor_files(job.request, workspace.blobs);
  std::ranges::move(workspace.models.fetch(job.model.id), std::back_inserter(files));
  for (const Digest& model : other_models_of(job.request)) {
    std::ranges::move(workspace.models.fetch(model), std::back_inserter(files));
  }
  return files;
}

}  // namespace

JobOutcome JobExecutor::run(const Job& job, const JobControl& control) const try {
  // A download must not count against the job's time, nor disturb a timed loop.
  const std::vector<LocalFile> held_files = fetch_files_of(job, workspace_);
  JobLaunches launches(job, launching_, control);
  const Machine machine = current_machine();
  const JobKindDefinition kind = definition_of(job.kind);
  JobOutcome outcome = kind.run(job, {.machine = machine,
                                      .launches = launches,
                                      .workspace = workspace_,
                                      .engines = engines(),
                                      .fallbacks = fallbacks_,
                                      .differ = differ_,
                                      .neighbours = neighbours_,
                                      .lab = lab_});
  if (outcome.result) outcome.result->reproduce = kind.reproduce(job, *outcome.result);
  return outcome;
} catch (const std::exception& exception) {
  Failure failure = to_failure(exception);
  return {.state = failure.is(ErrorCode::canceled) ? JobState::canceled : JobState::failed,
          .error = std::move(failure)};
}

// Probes again if a setting was withheld, since a device that was missing at start-up, as it may be before a
// login, can have appeared.
Machine JobExecutor::current_machine() const {
  Machine machine = lab_.own_machine();
  if (std::ranges::any_of(machine.engines,
                          [](const EngineInfo& engine) { return !engine.withheld_compute_units.empty(); }))
    machine.engines = inspector_.probe().machine.value().engines;
  return machine;
}

}  // namespace aneprof
