#pragma once

#include <map>
#include <optional>

#include "core/documents/placement.hpp"

namespace aneprof {

// Returns nullopt if the amounts add up to zero.
std::optional<DeviceShares> shares_of(std::map<Device, double> amounts);

// Returns null if no op has a device.
std::optional<Placement> measured_placement(const std::vector<OperationResult>& operations);

}  // namespace aneprof
