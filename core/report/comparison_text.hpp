#pragma once

#include <string>

#include "core/documents/comparison.hpp"

namespace aneprof {

// The verdict first, then each metric, and what changed in the graph.
std::string comparison_text(const ComparisonReport& report);

std::string interval_text(const Comparison& comparison);
// Whether fresh pairs confirmed it, or what an inconclusive one could have shown.
std::string remark_on(const Comparison& comparison);

}  // namespace aneprof
