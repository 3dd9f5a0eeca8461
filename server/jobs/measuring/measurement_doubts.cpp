#include "server/jobs/measuring/measurement_doubts.hpp"

#include <algorithm>

namespace aneprof {

void note_test_double(Measurement& measurement) {
  measurement.test_double = true;
  warn_once(measurement, WarningCode::test_double,
            "A test double stood in for Apple's frameworks. No figure here is a measurement.");
}

void note_abandoned_load(Measurement& measurement, Timestamp abandoned_at) {
  warn_once(measurement, WarningCode::suspect_timing,
            fmt::format(
                "A load was cut off at {}, and the system's compiler may still be working on it. Check that "
                "ANECompilerService and ANELargeModelCompilerService are idle in Activity Monitor before you "
                "trust these times.",
                abandoned_at.text()));
}

void note_cooldown(Measurement& measurement, const Cooldown& cooldown) {
  measurement.cooldown = cooldown;
  if (cooldown.settled) return;
  const std::string found =
      cooldown.thermal_state.value_or("nominal") != "nominal"
          ? "its thermal state was " + *cooldown.thermal_state
          : fmt::format("other work took {:.0f}% of its cores", cooldown.cpu_busy_percent.value_or(0));
  warn_once(measurement, WarningCode::unsettled,
            fmt::format("The machine had not settled after {:.1f} s: {}. The times may be high. Measure "
                        "again, or raise `cooldown_s`.",
                        cooldown.waited_s, found));
}

void note_recompiled(LaunchResult& launch) {
  launch.record.value().recompiled = true;
  launch.warnings.push_back(make_warning(WarningCode::recompiled,
                                         "Core ML's cache was purged, as macOS does when the disk is nearly "
                                         "full, so a warm launch compiled again. That load is not counted."));
}

void note_throttling(Measurement& measurement) {
  for (const LaunchRecord& launch : measurement.launches) {
    const MachineState& state = launch.machine_state;
    if (state.thermal_state == "serious" || state.thermal_state == "critical") {
      warn_once(
          measurement, WarningCode::throttled,
          fmt::format("The Mac's thermal state was {}, which slows it. Let it cool.", *state.thermal_state));
    } else if (state.low_power_mode.value_or(false)) {
      warn_once(measurement, WarningCode::throttled,
                "The Mac was in Low Power Mode, which slows it. Turn that off.");
    }
  }
}

}  // namespace aneprof
