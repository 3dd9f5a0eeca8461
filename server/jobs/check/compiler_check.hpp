#pragma once

#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {

// Asks Core AI's compiler how much of the model the check's chip would run on its Neural Engine.
void ask_the_compiler(ModelCheck& check, const ModelDescription& model, const JobRun& run);

}  // namespace aneprof
