#pragma once

#include "core/documents/job_outcome.hpp"
#include "server/jobs/measuring/job_launches.hpp"

namespace aneprof {

// Measures each compute-unit setting of a claimed job. The caller holds the machine's lock.
JobOutcome run_profile(const Job& job, const Facilities& facilities, JobLaunches& launches);

// Stores each output that the launch gives, and names its blob in the result.
LaunchResult launch_saving_outputs(JobLaunches& launches, LaunchRequest request, LaunchKind kind,
                                   Measurement& measurement, Turn turn, const Facilities& facilities);

// A job's state and error: it succeeds if any measurement did, and nothing stopped it.
JobOutcome outcome_of_measurements(const std::vector<Measurement>& measurements, const JobLaunches& launches);

}  // namespace aneprof
