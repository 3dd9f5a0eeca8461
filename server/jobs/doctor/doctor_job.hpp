#pragma once

#include "server/jobs/admission/admission.hpp"
#include "server/jobs/admission/field_check.hpp"
#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {

// The doctor profiles a model that belongs on the Neural Engine, and judges the machine by it. It adds no
// history.

void check_doctor_fields(FieldCheck& check);
NewJob admit_doctor(Admission& admission);
JobOutcome run_doctor_job(const Job& job, const JobRun& run);
std::string reproduce_doctor(const Job& job, const JobResult& result);

}  // namespace aneprof
