#pragma once

#include <string>
#include <vector>

#include "core/documents/batch.hpp"
#include "core/documents/history/history.hpp"
#include "core/documents/job.hpp"

namespace aneprof {

// A finding is the summary that an agent reads first. `next_step` names the tools of `aneprof mcp`.
struct Finding {
  std::string finding;
  std::string next_step;
};

Finding finding_of(const ModelDescription& model);
Finding finding_of(const Fallback& fallback);
Finding finding_of(const ModelCheck& check);
Finding finding_of(const Fix& fix);
Finding finding_of(const ComparisonReport& report);
Finding finding_of(const std::vector<Series>& history);
// These accept a batch or a job in any state.
Finding finding_of(const Batch& batch);
Finding finding_of(const Job& job);

}  // namespace aneprof
