#pragma once

#include <map>
#include <optional>

#include "core/documents/placement.hpp"

namespace aneprof {

// Returns nullopt if the amounts add up to zero.
std::optional<DeviceShares> shares_of(std::map<Device, double> amounts);

}  // namespace aneprof
