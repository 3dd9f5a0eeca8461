#pragma once

#include "core/documents/model_diff.hpp"
#include "core/graph_diff/op_matching.hpp"

namespace aneprof {

// Sets the diff's `graph`, `op_counts` and `ops`.
void add_op_changes(ModelDiff& diff, const OpGraph& base, const OpGraph& candidate,
                    const OpMatching& matching);

}  // namespace aneprof
