#pragma once

#include "core/documents/model_diff.hpp"
#include "core/graph_diff/op_matching.hpp"

namespace aneprof {

// Sets the diff's `weights` and `weight_differences`. It holds two weights in memory at a time, and throws if
// one cannot be read.
void add_weight_changes(ModelDiff& diff, const OpGraph& base, const OpGraph& candidate,
                        const OpMatching& matching);

}  // namespace aneprof
