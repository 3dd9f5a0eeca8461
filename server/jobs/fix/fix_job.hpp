#pragma once

#include "server/jobs/admission/admission.hpp"
#include "server/jobs/admission/field_check.hpp"
#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {

// A fix job rewrites a model, proves each rewrite, and stores the result as a new model.
void check_fix_fields(FieldCheck& check);
NewJob admit_fix(Admission& admission);
JobOutcome run_fix_job(const Job& job, const JobRun& run);
std::string reproduce_fix(const Job& job, const JobResult& result);

}  // namespace aneprof
