#pragma once

#include <vector>

#include "core/protocol/launch.hpp"

namespace aneprof::coreml {

// The devices that Core ML can use from this process.
std::vector<Device> available_devices();

// Each op's device and cost from MLComputePlan, through nested blocks and pipeline stages, without constants.
std::vector<OperationResult> read_compute_plan(const LaunchRequest& request);

}  // namespace aneprof::coreml
