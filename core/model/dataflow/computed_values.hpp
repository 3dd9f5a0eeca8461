#pragma once

#include "core/model/dataflow/dataflow.hpp"

namespace aneprof {

// Returns the result of an op that computes with shapes, which is a scalar or a short vector. NaN stands for
// a value that is unknown. Returns nullopt for any other op. The result's shape must be resolved already.
std::optional<std::vector<double>> computed_values_of(const Node& node);

}  // namespace aneprof
