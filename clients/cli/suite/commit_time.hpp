#pragma once

#include "core/documents/job_request.hpp"

namespace aneprof {

// Asks the repository of the working folder, so that commits that are measured late fall into their place.
void add_commit_time(JobContext& context);

}  // namespace aneprof
