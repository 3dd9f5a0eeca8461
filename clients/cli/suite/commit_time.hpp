#pragma once

#include "core/documents/job_request.hpp"

namespace aneprof {

// Takes the time from the working folder's repository, so that commits measured late still sort in order.
void add_commit_time(JobContext& context);

}  // namespace aneprof
