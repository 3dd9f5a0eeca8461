#pragma once

#include <vector>

#include "core/model/graph/graph.hpp"

namespace aneprof {

// Follows each input through the block to see whether it is used as indices, a mask, a position or a length.
// Such an input gets a hint of suitable values. An input that already has a hint keeps it.
void find_input_roles(const Block& body, std::vector<Feature>& inputs);

}  // namespace aneprof
