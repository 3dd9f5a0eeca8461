#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/documents/history/history.hpp"
#include "core/documents/job.hpp"

namespace aneprof {

struct JobOutcome {
  JobState state = JobState::failed;
  std::optional<Failure> error;
  std::optional<JobResult> result;
  std::vector<Series> history;
};

// Holds an outcome that is saved in the data folder until the database is available again.
struct KeptOutcome {
  Job job;
  JobOutcome outcome;
};

}  // namespace aneprof
