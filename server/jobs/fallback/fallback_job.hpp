#pragma once

#include "server/jobs/admission/admission.hpp"
#include "server/jobs/admission/field_check.hpp"
#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {

// A fallback job says why ops are off the Neural Engine. It asks Core ML for its plan if a machine can do so.
// Otherwise the fallback is predicted during admission.

void check_fallback_fields(FieldCheck& check);
NewJob admit_fallback(Admission& admission);
JobOutcome run_fallback_job(const Job& job, const JobRun& run);
std::string reproduce_fallback(const Job& job, const JobResult& result);

}  // namespace aneprof
