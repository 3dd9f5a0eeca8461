#pragma once

#include <string_view>

#include "core/model/graph/graph_index.hpp"

namespace aneprof {

// Returns the fill value with which a mask hides nothing: 1, or 0 for a mask that marks the padding.
double open_mask_value(const GraphIndex& graph, std::string_view input);

// Returns whether zeros in the input, and not ones, add a large penalty to some scores.
bool hides_with_zeros(const GraphIndex& graph, std::string_view input);

}  // namespace aneprof
