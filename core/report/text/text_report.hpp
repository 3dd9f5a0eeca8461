#pragma once

#include <string>
#include <vector>

#include "core/documents/job.hpp"

namespace aneprof {

// Renders the machine once, then each job's model and measurements. Ops are listed where a job has them.
std::string text_report(const std::vector<Job>& jobs);

std::string score_text(const ScoredPrediction& score);

}  // namespace aneprof
