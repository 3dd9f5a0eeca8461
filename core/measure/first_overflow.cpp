#include "core/measure/first_overflow.hpp"

#include <limits>

namespace aneprof {

std::vector<Probe> overflow_probes(const std::string& /*stage*/, const Operation& operation) {
  std::vector<Probe> probes;
  if (operation.type == "mul")
    probes = {{.parameter = "x", .statistic = Statistic::infinite_half},
              {.parameter = "y", .statistic = Statistic::infinite_half}};
  if (!operation.outputs.empty() && operation.outputs.front().type.element == DataType::float16)
    probes.push_back({.statistic = Statistic::magnitude});
  return probes;
}

std::optional<Overflow> first_overflow_in(const std::vector<Reading>& readings) {
  for (const Reading& reading : readings) {
    const bool has_infinite_factor = reading.probe.statistic == Statistic::infinite_half && reading.value > 0;
    if (!has_infinite_factor && reading.value < least_half_overflow) continue;
    Overflow overflow{.name = reading.op_name, .type = reading.op_type};
    overflow.magnitude = has_infinite_factor ? std::numeric_limits<float>::max() : reading.value;
    if (has_infinite_factor) overflow.infinite_factor = true;
    if (!reading.stage.empty()) overflow.stage = reading.stage;
    return overflow;
  }
  return std::nullopt;
}

}  // namespace aneprof
