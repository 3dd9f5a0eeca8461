#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/documents/comparison.hpp"
#include "core/documents/history/history.hpp"

namespace aneprof {

struct ProjectName {
  std::string name;
  std::int64_t benchmarks = 0;
};

struct ProjectList {
  std::vector<ProjectName> projects;
};

struct MachineSummary {
  // The series has only its latest points, and only its latest change point.
  Series series;
  // These are the gates and budgets that the latest point's job failed.
  std::vector<Gate> failed_gates;
};

// Holds the series that differ only in their machine.
struct BenchmarkRow {
  std::vector<MachineSummary> machines;
};

struct ProjectSummary {
  std::vector<std::string> machines;
  // These two count all the rows that match, and not only those that are listed.
  std::int64_t row_count = 0;
  std::int64_t worse_count = 0;
  std::vector<BenchmarkRow> rows;
};

}  // namespace aneprof
