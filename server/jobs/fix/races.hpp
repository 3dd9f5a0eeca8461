#pragma once

#include "core/documents/fix.hpp"
#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {

// Where the machine has the Neural Engine that the fix is for, drops each rewrite for speed that makes the
// model slower, and times the result against the original. Elsewhere, it says why the speed is not known.
Fix race_rewrites(const Job& job, const ModelDescription& original, Fix fix, const JobRun& run);

}  // namespace aneprof
