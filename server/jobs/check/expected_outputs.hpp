#pragma once

#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {

// Runs the model with float16 simulated, and adds an error for each output that misses the values which the
// request's samples expect.
void compare_with_expected_outputs(ModelCheck& check, const ModelDescription& model,
                                   const JobRequest& request, const JobRun& run);

}  // namespace aneprof
