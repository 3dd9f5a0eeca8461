#include "core/fallback/cheapest_path.hpp"

#include <algorithm>
#include <limits>

namespace aneprof {
namespace {

// These two costs are the values that Core ML states in its analytics.
constexpr double ane_launch_ms = 0.125;
constexpr double switch_ms = 0.125;

// Totals that are closer than this differ only by rounding, and count as a tie.
constexpr double tie_ms = 1e-9;
constexpr double impossible = std::numeric_limits<double>::infinity();

// Records the previous op's device on the cheapest path that ends on each device.
struct Origins {
  Device of_cpu;
  Device of_ane;
};

}  // namespace

std::vector<Device> cheapest_path(const std::vector<PathStep>& steps) {
  // The first op needs no switch, wherever it runs.
  double on_cpu = 0;
  double on_ane = ane_launch_ms;
  std::vector<Origins> origins;
  origins.reserve(steps.size());
  for (const PathStep& step : steps) {
    const double leaving = on_ane + switch_ms;
    const double entering = on_cpu + switch_ms + ane_launch_ms;
    origins.push_back({.of_cpu = leaving < on_cpu + tie_ms ? Device::ane : Device::cpu,
                       .of_ane = on_ane < entering + tie_ms ? Device::ane : Device::cpu});
    on_cpu = std::min(on_cpu, leaving) + step.cpu_ms;
    on_ane = std::min(on_ane, entering) + step.ane_ms.value_or(impossible);
  }

  std::vector<Device> devices(steps.size());
  Device device = on_ane < on_cpu ? Device::ane : Device::cpu;
  for (std::size_t index = steps.size(); index-- > 0;) {
    devices[index] = device;
    device = device == Device::ane ? origins[index].of_ane : origins[index].of_cpu;
  }
  return devices;
}

}  // namespace aneprof
