#pragma once

#include <string>

#include "core/documents/comparison.hpp"

namespace aneprof {

// The verdict first, then each metric, and what changed in the graph.
std::string comparison_text(const ComparisonReport& report);

}  // namespace aneprof
