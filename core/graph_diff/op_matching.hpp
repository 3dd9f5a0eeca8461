#pragma once

#include <optional>
#include <vector>

#include "core/graph_diff/op_graph.hpp"

namespace aneprof {

// Gives each node of one graph its counterpart in the other, if it has one.
struct OpMatching {
  std::vector<std::optional<std::size_t>> of_base;
  std::vector<std::optional<std::size_t>> of_candidate;
};

// Matches ops by their place in the graph, since converters number their names anew after any change. Inputs
// and outputs are matched by name. The time grows in proportion to the number of ops.
OpMatching match_ops(const OpGraph& base, const OpGraph& candidate);

}  // namespace aneprof
