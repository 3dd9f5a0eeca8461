#pragma once

#include "core/documents/batch.hpp"

namespace aneprof {

// Wraps separately submitted jobs in a batch with no id, so that one renderer serves both jobs and batches.
Batch batch_of(std::vector<Job> jobs);

// Sets the state, the gates and the verdict from the jobs.
void settle(Batch& batch);

}  // namespace aneprof
