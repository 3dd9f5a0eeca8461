#pragma once

#include <string>

#include "core/documents/batch.hpp"

namespace aneprof {

// The gates that did not pass, each job's report, then a line for each benchmark, and the verdict last, where
// a terminal leaves it in view.
std::string batch_text(const Batch& batch);

// "1 regressed, 3 unchanged".
std::string tally_text(const Batch& batch);
// What became of one benchmark. It may hold a user's text.
std::string entry_text(const BatchEntry& entry, const Job* job);
// Empty unless the base is older than the merge base.
std::string older_base_text(const BatchEntry& entry);

}  // namespace aneprof
