#pragma once

#include <string>
#include <vector>

#include "core/documents/comparison.hpp"

namespace aneprof {

// The verdict first, then each metric, and what changed in the graph.
std::string comparison_text(const ComparisonReport& report);

// The same for a comparison that is no job's, after the gates that did not pass.
std::string comparison_report_text(const ComparisonReport& report);

// Each side's engine where they differ, whether their outputs agree, and their tails.
std::vector<std::string> engine_remarks(const ComparisonSummary& summary);

std::string interval_text(const Comparison& comparison);
// Whether fresh pairs confirmed it, or what an inconclusive one could have shown.
std::string remark_on(const Comparison& comparison);

}  // namespace aneprof
