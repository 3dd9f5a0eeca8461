#pragma once

#include <string>
#include <vector>

#include "core/documents/job.hpp"

namespace aneprof {

// Renders one line for each job.
std::string job_list_text(const std::vector<Job>& jobs);

// Returns text such as "cpu_only, warm launch 2 of 3: predict".
std::string progress_text(const Progress& progress);

// Returns the start time as a clause to follow a queue position, or an empty string without an estimate.
std::string start_text(const std::optional<Timestamp>& estimate);

}  // namespace aneprof
