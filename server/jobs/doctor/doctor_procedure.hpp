#pragma once

#include "server/jobs/profile/profile_procedure.hpp"

namespace aneprof {

// Profiles a model that belongs on the Neural Engine, and judges the machine by it. It adds no history.
JobOutcome run_doctor(const Job& job, const Facilities& facilities, JobLaunches& launches);

}  // namespace aneprof
