#pragma once

#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {

// Says how a profile of a commit differs from the commit before, if the history has one. It also stores how
// the model differs from those of the commits on both sides, for any change point that is found there later.
Omittable<PreviousRecord> compare_with_neighbours(const Job& job, const JobResult& result,
                                                  const std::vector<Series>& history, const JobRun& run);

}  // namespace aneprof
