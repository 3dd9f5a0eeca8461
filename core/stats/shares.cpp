#include "core/stats/shares.hpp"

#include <algorithm>

namespace aneprof {
namespace {

std::optional<DeviceShares> shares_by(const std::vector<OperationResult>& operations,
                                      double (*weight_of)(const OperationResult&)) {
  std::map<Device, double> weights;
  for (const OperationResult& operation : operations) {
    if (operation.device) weights[*operation.device] += weight_of(operation);
  }
  return shares_of(weights);
}

}  // namespace

std::optional<DeviceShares> shares_of(std::map<Device, double> amounts) {
  const double total = amounts[Device::cpu] + amounts[Device::gpu] + amounts[Device::ane];
  if (total <= 0) return std::nullopt;
  const auto percent = [&](Device device) { return amounts[device] / total * 100; };
  return DeviceShares{.cpu = percent(Device::cpu), .gpu = percent(Device::gpu), .ane = percent(Device::ane)};
}

std::optional<Placement> measured_placement(const std::vector<OperationResult>& operations) {
  const auto by_count = shares_by(operations, [](const OperationResult&) { return 1.0; });
  if (!by_count) return std::nullopt;
  const auto cost_of = [](const OperationResult& operation) { return operation.cost_percent.value_or(0); };
  return Placement{.source = "measured",
                   .by_count = *by_count,
                   .by_cost = shares_by(operations, cost_of),
                   .ops_without_device =
                       std::ranges::count(operations, std::optional<Device>(), &OperationResult::device)};
}

}  // namespace aneprof
