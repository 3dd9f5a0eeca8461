#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "core/model/graph/graph.hpp"

namespace aneprof {

// A weight is a constant of several floating-point values, or any constant in a weight file. Functions may
// share a weight.
struct WeightSummary {
  // Parameters are counted as they would be after decompression.
  std::int64_t parameter_count = 0;
  // This is the stored size, including lookup tables and scales.
  std::int64_t bytes = 0;
  std::set<std::string> compression;
};

// Uses only the program, and reads no weight file.
WeightSummary summarise_weights(const Program& program);

}  // namespace aneprof
