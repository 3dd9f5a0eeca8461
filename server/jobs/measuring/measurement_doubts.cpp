#include "server/jobs/measuring/measurement_doubts.hpp"

#include <algorithm>

namespace aneprof {
namespace {

// Two loads from one cache can differ by this much.
constexpr double least_cold_to_warm = 1.1;

void warn_once(Measurement& measurement, WarningCode code, std::string message) {
  if (!has_warning(measurement, code)) measurement.warnings.push_back(make_warning(code, std::move(message)));
}

void doubt_cold(Measurement& measurement) {
  if (measurement.engine != coreml_engine_name || !measurement.cold_compile_ms ||
      !measurement.warm_compile_ms)
    return;
  if (*measurement.cold_compile_ms >= least_cold_to_warm * *measurement.warm_compile_ms) return;
  warn_once(measurement, WarningCode::cold_not_slower,
            "The cold load was no slower than a warm one. Either a system cache served it, so that a first "
            "load on a "
            "user's device takes longer, or Core ML caches nothing for this model and setting.");
}

void doubt_power(Measurement& measurement) {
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

// Whether a plan still names the Neural Engine after such a failure is unknown, so none of it is believed.
void withdraw_placement(Measurement& measurement) {
  measurement.placement.reset();
  measurement.unmeasured["placement"] =
      "Compiling for the Neural Engine failed, so the plan cannot be believed.";
  if (!measurement.operations) return;
  for (OperationResult& operation : *measurement.operations) {
    operation.device.reset();
    operation.cost_percent.reset();
    if (operation.detail) operation.detail->selected_backend.reset();
  }
}

}  // namespace

void note_test_double(Measurement& measurement) {
  measurement.test_double = true;
  warn_once(measurement, WarningCode::test_double,
            "A test double stood in for Apple's frameworks. No figure here is a measurement.");
}

void note_ane_failure(Measurement& measurement, std::string_view sign) {
  warn_once(measurement, WarningCode::ane_compile_failed,
            fmt::format("Core ML printed {:?}: compiling for the Neural Engine failed without an error. Some "
                        "or all of the model then runs on the CPU or the GPU.",
                        sign));
}

void note_complaint(Measurement& measurement, std::string_view complaint) {
  warn_once(
      measurement, WarningCode::engine_complaint,
      fmt::format("Core ML printed {:?}. Part of the model may not run where it is planned.", complaint));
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

void note_disturbed(LaunchResult& launch) {
  launch.record.value().disturbed = true;
  launch.warnings.push_back(make_warning(WarningCode::disturbed,
                                         "The daemon did other work, such as taking in a model, during a "
                                         "timed loop. That launch's times may be high."));
}

void note_recompiled(LaunchResult& launch) {
  launch.record.value().recompiled = true;
  launch.warnings.push_back(make_warning(WarningCode::recompiled,
                                         "Core ML's cache was purged, as macOS does when the disk is nearly "
                                         "full, so a warm launch compiled again. That load is not counted."));
}

void weigh_doubts(Measurement& measurement) {
  doubt_cold(measurement);
  doubt_power(measurement);
  if (has_warning(measurement, WarningCode::ane_compile_failed)) withdraw_placement(measurement);
}

}  // namespace aneprof
