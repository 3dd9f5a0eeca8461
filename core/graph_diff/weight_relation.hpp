#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/documents/model_diff.hpp"
#include "core/graph_diff/op_graph.hpp"

namespace aneprof {

// Returns a hash of the values, rounded to float16, that ignores their order and any zeros. The hashes of a
// weight's parts add up to that of the whole, so it survives transposing, padding, splitting and joining.
std::uint64_t fingerprint_of(std::span<const float> values);

struct WeightRelation {
  // This is `unknown` for a weight that was only scaled, which is neither training nor compression.
  WeightChange change = WeightChange::changed;
  // The ratio is null if the values are equal, are not finite, or have no common scale.
  std::optional<double> snr_db;
};

// Tells a weight that was compressed differently from one that was trained further. Both have the same size.
WeightRelation relate_weights(const OpWeight& base, std::span<const float> before, const OpWeight& candidate,
                              std::span<const float> after);

}  // namespace aneprof
