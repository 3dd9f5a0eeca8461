#pragma once

#include "server/jobs/admission/admission.hpp"
#include "server/jobs/admission/field_check.hpp"
#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {

// Holds everything that the daemon does differently for one kind of job. A definition that leaves out a
// function does not compile.
struct JobKindDefinition {
  // schemas/job-request.json lists this kind's fields under the kind given here.
  JobKind takes_fields_of;
  // If this is set, the job runs on the machine that received it, unless the request chooses another.
  bool is_about_this_machine = false;
  void (&check_fields)(FieldCheck&);
  NewJob (&admit)(Admission&);
  JobOutcome (&run)(const Job&, const JobRun&);
  std::string (&reproduce)(const Job&, const JobResult&);
};

JobKindDefinition definition_of(JobKind kind);

// Takes a snapshot of the model, and throws if the job is known to fail. It adds nothing to the queue.
NewJob admit(JobRequest request, const AdmissionContext& context, Arrival arrival = Arrival::alone);

}  // namespace aneprof
