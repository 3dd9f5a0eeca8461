#include "core/report/text/quickest_setting.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace aneprof {
namespace {

struct TimedSetting {
  ComputeUnits units = ComputeUnits::all;
  double median_ms = 0;
  std::vector<double> launch_medians_ms;
};

std::vector<TimedSetting> by_speed(const std::vector<Measurement>& measurements) {
  std::vector<TimedSetting> settings;
  for (const Measurement& measurement : measurements) {
    if (measurement.status != MeasurementStatus::ok || !measurement.predict ||
        measurement.predict->median_ms <= 0)
      continue;
    TimedSetting& setting = settings.emplace_back(
        TimedSetting{.units = measurement.compute_units, .median_ms = measurement.predict->median_ms});
    for (const LaunchRecord& launch : measurement.launches) {
      if (launch.median_ms) setting.launch_medians_ms.push_back(*launch.median_ms);
    }
  }
  std::ranges::stable_sort(settings, {}, &TimedSetting::median_ms);
  return settings;
}

// Settings are measured one after the other, not interleaved, so the machine's drift needs a wide margin.
// Each setting needs two launches, because a single launch gives no estimate of noise.
bool is_clearly_quicker(const TimedSetting& one, const TimedSetting& other) {
  constexpr double margin = 1.1;
  return one.launch_medians_ms.size() > 1 && other.launch_medians_ms.size() > 1 &&
         std::ranges::max(one.launch_medians_ms) * margin < std::ranges::min(other.launch_medians_ms);
}

const char* swift_name_of(ComputeUnits units) {
  if (units == ComputeUnits::cpu_only) return "cpuOnly";
  return units == ComputeUnits::cpu_and_gpu ? "cpuAndGPU" : "cpuAndNeuralEngine";
}

}  // namespace

std::string quickest_setting_text(const std::vector<Measurement>& measurements) {
  const std::vector<TimedSetting> settings = by_speed(measurements);
  if (settings.size() < 2) return "";
  const TimedSetting& best = settings.front();
  std::vector<std::string> equals;
  for (const TimedSetting& other : settings) {
    if (&other != &best && !is_clearly_quicker(best, other)) equals.emplace_back(name_of(other.units));
  }
  const auto usual = std::ranges::find(settings, ComputeUnits::all, &TimedSetting::units);
  if (usual != settings.end() && is_clearly_quicker(best, *usual)) {
    return fmt::format(
        "  Quickest: {}, {:.2f} times as fast as `all`, which an app gets by default.{} To ship it, set "
        "computeUnits = .{}.\n",
        name_of(best.units), usual->median_ms / best.median_ms,
        equals.empty() ? "" : fmt::format(" Within noise of it: {}.", fmt::join(equals, ", ")),
        swift_name_of(best.units));
  }
  if (!equals.empty()) return "";
  return fmt::format("  Quickest: {}, {:.2f} times as fast as {}, the next.\n", name_of(best.units),
                     settings[1].median_ms / best.median_ms, name_of(settings[1].units));
}

}  // namespace aneprof
