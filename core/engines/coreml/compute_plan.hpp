#pragma once

#include <vector>

#include "core/protocol/launch.hpp"

namespace aneprof::coreml {

// Returns the devices that Core ML can use from this process.
std::vector<Device> available_devices();

// Reads each non-constant op's device and cost from MLComputePlan, including nested blocks and stages.
std::vector<OperationResult> read_compute_plan(const LaunchRequest& request);

}  // namespace aneprof::coreml
