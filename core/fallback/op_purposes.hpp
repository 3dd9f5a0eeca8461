#pragma once

#include <boost/describe/enum.hpp>

#include <unordered_map>

#include "core/model/dataflow/model_flow.hpp"

namespace aneprof {

// Says what an op's integers are for, since each has another cure. Of two that meet, the later one counts.
BOOST_DEFINE_ENUM_CLASS(Purpose, other, shape, index, position, mask)

using Purposes = std::unordered_map<const Node*, Purpose>;

// Follows the inputs' roles, and the shapes that the program reads, up to the first layers. Other ops are
// left out.
Purposes find_purposes(const StageFlow& stage);

}  // namespace aneprof
