#pragma once

#include <vector>

#include "core/model/graph/graph.hpp"

namespace aneprof {

// Follows each input through the block to see whether it is used as indices, a mask, a position or a length,
// and gives those that are a hint of values that suit. An input that has a hint already keeps it.
void find_input_roles(const Block& body, std::vector<Feature>& inputs);

}  // namespace aneprof
