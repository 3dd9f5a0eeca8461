#pragma once

#include "core/documents/fix.hpp"
#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {

// Runs the fix launch, and stores the models that it wrote. Throws LaunchError, and then stores nothing.
Fix rewrite_model(const ModelDescription& model, const JobRequest& request, const JobRun& run);

}  // namespace aneprof
