#pragma once

#include "core/documents/job_outcome.hpp"
#include "server/jobs/facilities.hpp"
#include "server/jobs/measuring/job_launches.hpp"

namespace aneprof {

// Asks Core ML for the plan and its details, and explains them.
JobOutcome run_fallback(const Job& job, const Facilities& facilities, JobLaunches& launches);

// The whole of a fallback job that cannot be measured here.
JobOutcome predict_fallback(const JobRequest& request, const ModelDescription& model,
                            const Facilities& facilities);

}  // namespace aneprof
