#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "core/model/graph/graph.hpp"

namespace aneprof {

// A weight is a constant of several floating values, or any constant in a weight file. Functions may share
// one.
struct WeightSummary {
  // After decompression.
  std::int64_t parameter_count = 0;
  // As stored, with tables and scales.
  std::int64_t bytes = 0;
  std::set<std::string> compression;
};

// Reads no weight file.
WeightSummary summarise_weights(const Program& program);

}  // namespace aneprof
