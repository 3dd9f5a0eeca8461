#pragma once

#include "core/documents/model_diff.hpp"

namespace aneprof {

// Compares what the two descriptions say. The graph and the weights stay unknown, unless the models have the
// same content. The diff has its summary.
ModelDiff diff_descriptions(const ModelDescription& base, const ModelDescription& candidate);

}  // namespace aneprof
