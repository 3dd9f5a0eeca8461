#include "core/stats/shares.hpp"

namespace aneprof {

std::optional<DeviceShares> shares_of(std::map<Device, double> amounts) {
  const double total = amounts[Device::cpu] + amounts[Device::gpu] + amounts[Device::ane];
  if (total <= 0) return std::nullopt;
  const auto percent = [&](Device device) { return amounts[device] / total * 100; };
  return DeviceShares{.cpu = percent(Device::cpu), .gpu = percent(Device::gpu), .ane = percent(Device::ane)};
}

}  // namespace aneprof
