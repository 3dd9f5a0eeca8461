#include "server/jobs/profile/profile_job.hpp"

#include "core/documents/history/series_points.hpp"
#include "server/jobs/admission/reproducing_command.hpp"
#include "server/jobs/profile/neighbouring_commits.hpp"
#include "server/jobs/profile/profile_procedure.hpp"

namespace aneprof {

void check_profile_fields(FieldCheck& check) {
  check_fields_without_a_base(check);
  check_timing_fields(check);
}

NewJob admit_profile(Admission& admission) {
  JobRequest& request = admission.request();
  request.cold = request.cold.value_or(true);
  admission.find_model(ModelNeed::runnable);
  admission.check_run();
  admission.settle_reference();
  admission.settle_benchmark(Claim::keep);
  // A series that the user named must stay on one machine. Any other may move, so that its job need not wait.
  const JobContext& context = request.context;
  return admission.queued_job(context.project || context.benchmark || context.commit ? Affinity::strict
                                                                                     : Affinity::loose);
}

JobOutcome run_profile_job(const Job& job, const JobRun& run) {
  JobOutcome outcome = measure_settings(job, profile_plan_of(job.request), run);
  if (outcome.state != JobState::succeeded) return outcome;
  JobResult& result = outcome.result.value();
  outcome.history = history_points(job, result);
  if (job.request.context.commit)
    result.previous = compare_with_neighbours(job, result, outcome.history, run);
  return outcome;
}

std::string reproduce_profile(const Job& job, const JobResult& result) {
  ReproducingCommand command(JobKind::profile, job.id);
  command.add_request(job.request, job.model);
  command.add_timing(job.request, job.model, result);
  return command.text();
}

}  // namespace aneprof
