#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/documents/job_request.hpp"

namespace aneprof {

using Shapes = std::map<std::string, Shape>;

// coremltools gives a range its lower bound as the default, so that RangeDim(1, 512) is timed at one token.
// Returns the shapes that put each such axis at its upper bound. Returns none if there is no such axis, or if
// the request chooses a shape itself.
Shapes upper_bound_shapes(const ModelDescription& model, const JobRequest& request);

// Returns the largest such shapes that both models take, by the base's names and then by the candidate's.
std::pair<Shapes, Shapes> common_upper_bound(const ModelDescription& base, const JobRequest& base_request,
                                             const ModelDescription& candidate, const JobRequest& request);

}  // namespace aneprof
