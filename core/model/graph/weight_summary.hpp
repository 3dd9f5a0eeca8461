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

// Names the kinds of compression that a constexpr op undoes, such as "palettized 4-bit". `type_of` returns
// the type of a parameter, or null if the op omits it.
std::vector<std::string> compressions_of(const Operation& operation,
                                         const std::function<const ValueType*(const std::string&)>& type_of);

}  // namespace aneprof
