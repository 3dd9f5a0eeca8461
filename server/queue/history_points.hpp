#pragma once

#include <vector>

#include "core/documents/history.hpp"
#include "core/documents/job.hpp"

namespace aneprof {

// What a job that succeeded adds to the history: one point for each metric of each good measurement.
std::vector<Series> history_points(const Job& job, const JobResult& result);

}  // namespace aneprof
