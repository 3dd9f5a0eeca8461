#include "core/doctor/evidence.hpp"

#include <algorithm>

namespace aneprof {

const EngineInfo* Evidence::coreml() const {
  if (first.measurements.empty() || first.measurements.front().engine != coreml_engine_name) return nullptr;
  const auto found = std::ranges::find(first.machine.engines, coreml_engine_name, &EngineInfo::name);
  return found == first.machine.engines.end() ? nullptr : &*found;
}

const Measurement* Evidence::measured(ComputeUnits units) const {
  const auto found = std::ranges::find(first.measurements, units, &Measurement::compute_units);
  return found != first.measurements.end() && found->status == MeasurementStatus::ok ? &*found : nullptr;
}

MachineState Evidence::state() const {
  for (const Measurement& measurement : first.measurements) {
    if (!measurement.launches.empty()) return measurement.launches.front().machine_state;
  }
  return {};
}

std::int64_t count_detailed_ops(const Measurement& measurement) {
  if (!measurement.operations) return 0;
  return std::ranges::count_if(*measurement.operations,
                               [](const OperationResult& one) { return one.detail.has_value(); });
}

}  // namespace aneprof
