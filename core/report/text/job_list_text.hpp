#pragma once

#include <string>
#include <vector>

#include "core/documents/job.hpp"

namespace aneprof {

// One line for each job.
std::string job_list_text(const std::vector<Job>& jobs);

// "cpu_only, warm launch 2 of 3: predict"
std::string progress_text(const Progress& progress);

// What follows a place in the queue. Empty without an estimate.
std::string start_text(const std::optional<Timestamp>& estimate);

}  // namespace aneprof
