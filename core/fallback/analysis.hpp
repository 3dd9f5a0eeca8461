#pragma once

#include <functional>

#include "core/protocol/launch.hpp"

namespace aneprof {

// Explains the request's measured ops, or else predicts their placement on the request's chip. The caller
// fills in the model's identity.
Fallback analyse_fallback(const LaunchRequest& request);
// Delivers the report before it frees the graph, which for a large model is a tenth of the work.
void analyse_fallback(const LaunchRequest& request, const std::function<void(Fallback)>& deliver);

}  // namespace aneprof
