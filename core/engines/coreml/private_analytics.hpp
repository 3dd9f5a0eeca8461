#pragma once

#include <vector>

#include "core/protocol/launch.hpp"

namespace aneprof::coreml {

// Reads each op's backends, estimates and rejection messages from a private API. Throws if the API is gone.
std::vector<OperationResult> read_private_analytics(const LaunchRequest& request);

}  // namespace aneprof::coreml
