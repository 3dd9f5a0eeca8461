#pragma once

#include <vector>

#include "core/protocol/launch.hpp"

namespace aneprof::coreml {

// Each op's back ends, estimates and rejection messages, from a private API. Throws where that API is gone.
std::vector<OperationResult> read_private_analytics(const LaunchRequest& request);

}  // namespace aneprof::coreml
