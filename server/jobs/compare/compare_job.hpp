#pragma once

#include "server/jobs/admission/admission.hpp"
#include "server/jobs/admission/field_check.hpp"
#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {

// A compare job times a candidate and its base in pairs of fresh processes, and judges the change. It adds no
// history.

void check_compare_fields(FieldCheck& check);
NewJob admit_compare(Admission& admission);
JobOutcome run_compare_job(const Job& job, const JobRun& run);
std::string reproduce_compare(const Job& job, const JobResult& result);

}  // namespace aneprof
