#pragma once

#include "core/documents/batch.hpp"

namespace aneprof {

// Jobs that were not submitted together, so that one renderer serves both. It has no id.
Batch batch_of(std::vector<Job> jobs);

// Sets the state, the gates and the verdict from the jobs.
void settle(Batch& batch);

}  // namespace aneprof
