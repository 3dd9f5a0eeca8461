#pragma once

#include <filesystem>

#include "server/jobs/compare/pair_timing.hpp"

namespace aneprof {

// Runs one model once on each side's engine, and tells the summary how far the outputs agree. A launch that
// fails only warns.
void check_agreement(std::array<PairSide, 2>& sides, const std::filesystem::path& scratch,
                     JobLaunches& launches, ComparisonSummary& summary);

}  // namespace aneprof
