#pragma once

#include <string>

#include "core/documents/batch.hpp"

namespace aneprof {

// Renders the gates that did not pass, each job's report, and a line for each benchmark. The verdict comes
// last, where a terminal leaves it in view.
std::string batch_text(const Batch& batch);

// Returns text such as "1 regressed, 3 unchanged".
std::string tally_text(const Batch& batch);
// Describes the outcome of one benchmark. The result may contain a user's text.
// It does not repeat a reason that is already given by one of the batch's gates in `explained`.
std::string entry_text(const BatchEntry& entry, const Job* job, const std::vector<Gate>& explained = {});
// Returns an empty string unless the benchmark's base is older than the merge base.
std::string older_base_text(const BatchEntry& entry);

// Returns an empty string unless the job is a profile that is worse than at the commit before.
std::string worsening_text(const Job& job);

}  // namespace aneprof
