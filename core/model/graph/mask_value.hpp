#pragma once

#include <string_view>

#include "core/model/graph/graph_index.hpp"

namespace aneprof {

// What to fill a mask with so that it hides nothing. That is 1, but 0 for one that marks the padding.
double open_mask_value(const GraphIndex& graph, std::string_view input);

}  // namespace aneprof
