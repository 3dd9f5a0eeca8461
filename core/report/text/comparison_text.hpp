#pragma once

#include <string>
#include <vector>

#include "core/documents/comparison.hpp"

namespace aneprof {

// Renders the verdict, then each metric, and then what changed in the graph.
std::string comparison_text(const ComparisonReport& report);

// Renders the gates that did not pass, then comparison_text(). Use it for a comparison made without a job.
std::string comparison_report_text(const ComparisonReport& report);

// Says which engine each side used if they differ, and how tail latency changed.
std::vector<std::string> engine_remarks(const ComparisonSummary& summary);

// Says how far the two sides' outputs agree, with each setting.
std::vector<std::string> output_remarks(const ComparisonSummary& summary);

// Returns the verdict. That covers only the metrics, so any other gate that failed is named before it.
std::string outcome_text(const ComparisonSummary& summary);

std::string interval_text(const Comparison& comparison);
// Says whether fresh pairs confirmed a regression, or what rise an inconclusive comparison could have shown.
std::string remark_on(const Comparison& comparison);

}  // namespace aneprof
