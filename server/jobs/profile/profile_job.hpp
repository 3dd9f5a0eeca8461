#pragma once

#include "server/jobs/admission/admission.hpp"
#include "server/jobs/admission/field_check.hpp"
#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {

// A profile measures each compute-unit setting of one model, and adds the figures to the history.

void check_profile_fields(FieldCheck& check);
NewJob admit_profile(Admission& admission);
JobOutcome run_profile_job(const Job& job, const JobRun& run);
std::string reproduce_profile(const Job& job, const JobResult& result);

}  // namespace aneprof
