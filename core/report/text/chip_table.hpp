#pragma once

#include <string>
#include <vector>

#include "core/documents/batch.hpp"

namespace aneprof {

// A batch's results with a column for each chip. It has no rows unless its jobs asked for several chips.
struct ChipTable {
  struct Row {
    std::string benchmark;
    ComputeUnits compute_units = ComputeUnits::cpu_only;
    Metric metric = Metric::predict_ms;
    std::vector<std::string> values;
  };

  // Each with its engine, unless that is Core ML.
  std::vector<std::string> chips;
  std::vector<Row> rows;
};

ChipTable chip_table(const Batch& batch);
// Empty if it has no rows.
std::string chip_table_text(const ChipTable& table);

}  // namespace aneprof
