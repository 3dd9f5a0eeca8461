#pragma once

#include <string>
#include <vector>

#include "core/documents/batch.hpp"

namespace aneprof {

// Holds a batch's results with a column for each chip. It has rows only if the jobs asked for several chips.
struct ChipTable {
  struct Row {
    std::string benchmark;
    ComputeUnits compute_units = ComputeUnits::cpu_only;
    Metric metric = Metric::predict_ms;
    std::vector<std::string> values;
  };

  // Each heading names the chip and, unless it is Core ML, the engine.
  std::vector<std::string> chips;
  std::vector<Row> rows;
};

ChipTable chip_table(const Batch& batch);
// Returns an empty string if the table has no rows.
std::string chip_table_text(const ChipTable& table);

}  // namespace aneprof
