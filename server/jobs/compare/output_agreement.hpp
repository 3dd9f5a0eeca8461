#pragma once

#include <filesystem>

#include "server/jobs/compare/pair_timing.hpp"

namespace aneprof {

// Runs each side once, and adds to the summary how far their outputs agree. A failed launch is only a
// warning.
void check_agreement(std::array<PairSide, 2>& sides, const std::filesystem::path& scratch,
                     JobLaunches& launches, ComparisonSummary& summary);

}  // namespace aneprof
