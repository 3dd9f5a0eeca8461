#include "server/jobs/job_kinds.hpp"

#include "server/jobs/check/check_job.hpp"
#include "server/jobs/compare/compare_job.hpp"
#include "server/jobs/doctor/doctor_job.hpp"
#include "server/jobs/fallback/fallback_job.hpp"
#include "server/jobs/fix/fix_job.hpp"
#include "server/jobs/profile/profile_job.hpp"

namespace aneprof {

JobKindDefinition definition_of(JobKind kind) {
  switch (kind) {
    case JobKind::profile:
      return {.takes_fields_of = JobKind::profile,
              .check_fields = check_profile_fields,
              .admit = admit_profile,
              .run = run_profile_job,
              .reproduce = reproduce_profile};
    case JobKind::doctor:
      return {.takes_fields_of = JobKind::profile,
              .is_about_this_machine = true,
              .check_fields = check_doctor_fields,
              .admit = admit_doctor,
              .run = run_doctor_job,
              .reproduce = reproduce_doctor};
    case JobKind::fallback:
      return {.takes_fields_of = JobKind::fallback,
              .check_fields = check_fallback_fields,
              .admit = admit_fallback,
              .run = run_fallback_job,
              .reproduce = reproduce_fallback};
    case JobKind::check:
      return {.takes_fields_of = JobKind::check,
              .check_fields = check_check_fields,
              .admit = admit_check,
              .run = run_check_job,
              .reproduce = reproduce_check};
    case JobKind::fix:
      return {.takes_fields_of = JobKind::fix,
              .check_fields = check_fix_fields,
              .admit = admit_fix,
              .run = run_fix_job,
              .reproduce = reproduce_fix};
    case JobKind::compare:
      return {.takes_fields_of = JobKind::compare,
              .check_fields = check_compare_fields,
              .admit = admit_compare,
              .run = run_compare_job,
              .reproduce = reproduce_compare};
  }
  throw Error(ErrorCode::internal, "The job kind {:?} has no definition.", name_of(kind));
}

NewJob admit(JobRequest request, const AdmissionContext& context, Arrival arrival) {
  const JobKindDefinition kind = definition_of(request.kind);
  FieldCheck check(request, context.defaults, arrival);
  kind.check_fields(check);
  std::vector<Warning> warnings = std::move(check).finish(kind.takes_fields_of);
  const MachineChoice choice =
      request.on.value_or(kind.is_about_this_machine ? context.lab.choice_of_own_machine() : MachineChoice());
  // NOLINTNEXTLINE(misc-const-correctness): the check misses that `admit` changes its argument.
  Admission admission(std::move(request), choice, context, arrival, std::move(warnings));
  return kind.admit(admission);
}

}  // namespace aneprof
