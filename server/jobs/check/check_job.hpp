#pragma once

#include "server/jobs/admission/admission.hpp"
#include "server/jobs/admission/field_check.hpp"
#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {

// A check job says whether a model will load, stay on the Neural Engine and give right numbers. It waits in
// the queue only if it runs the model, which would disturb a measurement.
void check_check_fields(FieldCheck& check);
NewJob admit_check(Admission& admission);
JobOutcome run_check_job(const Job& job, const JobRun& run);
std::string reproduce_check(const Job& job, const JobResult& result);

}  // namespace aneprof
