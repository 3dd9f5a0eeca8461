#pragma once

#include "core/documents/job_outcome.hpp"
#include "server/jobs/facilities.hpp"
#include "server/jobs/measuring/job_launches.hpp"

namespace aneprof {

// The request as it holds for the base: with that model, and with its own engine and options if it has any.
JobRequest request_for_base(const JobRequest& request, const Machine& machine);

JobOutcome run_compare(const Job& job, const Facilities& facilities, JobLaunches& launches);

}  // namespace aneprof
