#pragma once

#include "core/documents/job.hpp"

namespace aneprof {

// Compares two profile jobs, which must list their ops. `settings` gives the floors. Throws if the jobs have
// no compute units in common.
ComparisonReport compare_stored_jobs(const Job& base, const Job& candidate, const JobRequest& settings);

}  // namespace aneprof
