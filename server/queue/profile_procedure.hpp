#pragma once

#include "server/queue/job_launches.hpp"
#include "server/store/job_writer.hpp"

namespace aneprof {

// Measures each compute-unit setting of a claimed job. The caller holds the machine's lock.
JobOutcome run_profile(const Job& job, const Facilities& facilities, JobLaunches& launches);

}  // namespace aneprof
