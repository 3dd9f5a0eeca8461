#pragma once

#include "server/jobs/admission/admission.hpp"
#include "server/jobs/admission/field_check.hpp"
#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {

// Everything that the daemon does differently for one kind of job. A row that leaves a function out does not
// compile.
struct JobKindDefinition {
  // The kind under whose name schemas/job-request.json lists this one's fields.
  JobKind takes_fields_of;
  // Unless the request chooses a machine, the job runs on the one that was asked.
  bool is_about_this_machine = false;
  void (&check_fields)(FieldCheck&);
  NewJob (&admit)(Admission&);
  JobOutcome (&run)(const Job&, const JobRun&);
  std::string (&reproduce)(const JobRequest&, const ModelIdentity&, const JobResult&);
};

JobKindDefinition definition_of(JobKind kind);

// Takes the model's snapshot, and throws for whatever can be known to fail. It adds nothing to the queue.
NewJob admit(JobRequest request, const AdmissionContext& context, Arrival arrival = Arrival::alone);

}  // namespace aneprof
