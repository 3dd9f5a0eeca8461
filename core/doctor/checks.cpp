#include "core/doctor/checks.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/report/parts/quantities.hpp"

namespace aneprof {
namespace {

using enum CheckStatus;

constexpr ComputeUnits on_ane = ComputeUnits::cpu_and_neural_engine;
// The limit is well under 100%, because the casts at a model's inputs and outputs may stay on the CPU.
constexpr double least_ane_percent = 50;
// Two runs on the CPU alone do not differ by this much.
constexpr double least_speed_up = 1.5;
constexpr std::int64_t least_disk_bytes = std::int64_t{2} << 30;
// Compiling one large model for the Neural Engine has been seen to write tens of gigabytes.
constexpr std::int64_t ample_disk_bytes = std::int64_t{20} << 30;

constexpr const char* send_us_this = "Please send us the output of `aneprof doctor --json`.";

Check verdict(CheckStatus status, std::string finding, std::optional<std::string> advice = std::nullopt) {
  return {.status = status, .finding = std::move(finding), .advice = std::move(advice)};
}

const Warning* find_warning(const Evidence& evidence, WarningCode code) {
  for (const Measurement& measurement : evidence.first.measurements) {
    const auto found = std::ranges::find(measurement.warnings, name_of(code), &Warning::code);
    if (found != measurement.warnings.end()) return &*found;
  }
  return nullptr;
}

Check check_core_ml(const Evidence& evidence) {
  if (const EngineInfo* engine = evidence.coreml()) {
    return engine->test_double
               ? verdict(warning,
                         "A test double stands in for Core ML. Nothing below says anything of a Mac.",
                         "Unset ANEPROF_COREML_DOUBLE.")
               : verdict(ok, "Core ML loaded.");
  }
  const Machine& machine = evidence.first.machine;
  const auto engine = std::ranges::find(machine.engines, coreml_engine_name, &EngineInfo::name);
  const std::string reason =
      engine != machine.engines.end() && engine->reason ? *engine->reason : "The job ran on another engine.";
  return machine.os == "macOS" ? verdict(failed, reason, "Update to macOS 14.4 or later.")
                               : verdict(skipped, reason);
}

Check check_devices(const Evidence& evidence) {
  const EngineInfo* engine = evidence.coreml();
  if (engine == nullptr) return verdict(skipped, "Only Core ML lists them.");
  std::vector<std::string> names;
  std::ranges::transform(engine->devices, std::back_inserter(names), name_of<Device>);
  const std::string finding = fmt::format("Core ML lists: {}.", fmt::join(names, ", "));
  if (engine->withheld_compute_units.empty()) return verdict(ok, finding);
  const Machine& machine = evidence.first.machine;
  if (machine.virtual_machine.value_or(false)) {
    return verdict(failed, finding,
                   "A virtual machine has no Neural Engine. Run the daemon on the Mac itself.");
  }
  if (machine.service == "launch_daemon") {
    return verdict(failed, finding,
                   "Try a LaunchAgent with automatic login: uninstall, then install without --system.");
  }
  return verdict(
      failed, finding,
      "The Neural Engine needs Apple silicon, and an arm64 build that does not run under Rosetta.");
}

Check check_model_runs(const Evidence& evidence) {
  std::vector<std::string> times;
  for (const Measurement& measurement : evidence.first.measurements) {
    const std::string setting = name_of(measurement.compute_units);
    if (measurement.status == MeasurementStatus::failed) {
      return verdict(failed, fmt::format("{}: {}", setting, measurement.error.value().detail),
                     fmt::format("Restart the machine, which ends a stuck system compiler, and try again. {}",
                                 send_us_this));
    }
    if (measurement.predict)
      times.push_back(fmt::format("{} {}", setting, milliseconds_text(measurement.predict->median_ms)));
  }
  if (times.empty()) return verdict(failed, "No setting ran.", "Run `aneprof doctor` again.");
  return verdict(ok, fmt::format("On {}, a prediction takes: {}.", evidence.first.measurements.front().engine,
                                 fmt::join(times, ", ")));
}

const char* place_of_the_daemon(const Machine& machine) {
  return machine.service ? "Inside the service" : "In a daemon that is no service";
}

Check check_neural_engine(const Evidence& evidence) {
  const Measurement* measurement = evidence.measured(on_ane);
  if (measurement == nullptr)
    return verdict(skipped, "The model did not run with the Neural Engine allowed.");
  if (!measurement->placement) {
    return verdict(failed, measurement->unmeasured.at("placement"),
                   fmt::format("Restart the Mac and try again. {}", send_us_this));
  }
  const double percent = measurement->placement->by_count.ane;
  const std::string finding = fmt::format("{} of the ops are planned on it", percent_text(percent));
  if (percent < least_ane_percent)
    return verdict(failed, finding + ".", fmt::format("This model should run there. {}", send_us_this));
  const Measurement* on_cpu = evidence.measured(ComputeUnits::cpu_only);
  if (on_cpu == nullptr)
    return verdict(warning,
                   finding + ", but without cpu_only beside it, nothing shows that a prediction used it.",
                   "Run `aneprof doctor` with all settings.");
  // This setting allows no GPU, so only the Neural Engine can make the same model much faster than the CPU
  // does.
  const double speed_up = on_cpu->predict.value().median_ms / measurement->predict.value().median_ms;
  const Omittable<std::int64_t>& held = measurement->peak_neural_memory_bytes;
  const std::string facts =
      fmt::format("{}. {}, predictions ran at {:.1f} times the CPU's speed{}", finding,
                  place_of_the_daemon(evidence.first.machine), speed_up,
                  held ? fmt::format(", and it held {} for them", bytes_text(held)) : "");
  if (speed_up >= least_speed_up) return verdict(ok, facts + ", so they used it.");
  if (held)
    return verdict(warning, facts + ". So the model is loaded there, but gains little.",
                   "Quit other programs that use the Neural Engine, such as Photos, and try again.");
  return verdict(
      failed, facts + ". Nothing shows that they used it.",
      fmt::format("{} {}",
                  evidence.first.machine.service
                      ? "macOS may keep it from background processes. Stop the service, run `aneprofd` in "
                        "Terminal, and try again."
                      : "Quit other programs that use the Neural Engine, such as Photos, and try again.",
                  send_us_this));
}

Check check_cold_against_warm(const Evidence& evidence) {
  const Measurement* measurement = evidence.measured(on_ane);
  if (measurement == nullptr)
    return verdict(skipped, "The model did not run with the Neural Engine allowed.");
  const std::string finding =
      fmt::format("A cold load takes {}, and a warm one {}.", milliseconds_text(measurement->cold_compile_ms),
                  milliseconds_text(measurement->warm_compile_ms));
  if (!has_warning(*measurement, WarningCode::cold_not_slower)) return verdict(ok, finding);
  return verdict(warning, finding,
                 fmt::format("Do not trust cold compile times on this Mac. {}", send_us_this));
}

Check check_private_api(const Evidence& evidence) {
  for (const Measurement& measurement : evidence.first.measurements) {
    if (count_detailed_ops(measurement) > 0)
      return verdict(ok, "It gives back ends, estimates and rejection messages.");
  }
  const Warning* refusal = find_warning(evidence, WarningCode::details_unavailable);
  if (refusal == nullptr) return verdict(skipped, "It was not reached.");
  return verdict(warning, refusal->message,
                 fmt::format("Everything but --detailed works without it. {}", send_us_this));
}

Check check_priority(const Evidence& evidence) {
  const std::optional<std::string> quality = evidence.state().quality_of_service;
  if (!quality) return verdict(skipped, "Only macOS has classes of service.");
  const std::string finding = fmt::format("The worker runs at {} QoS.", *quality);
  if (quality == "user_initiated") return verdict(ok, finding);
  return verdict(warning, finding,
                 "Run the daemon with `aneprof service install`, which asks launchd not to throttle it.");
}

Check check_power(const Evidence& evidence) {
  const MachineState state = evidence.state();
  if (!state.thermal_state) return verdict(skipped, "Only a Mac reports it.");
  if (const Warning* throttled = find_warning(evidence, WarningCode::throttled)) {
    return verdict(warning, throttled->message, "See System Settings, under Battery or Energy.");
  }
  if (state.power_source == "battery") return verdict(warning, "The Mac is on battery.", "Plug it in.");
  return verdict(ok,
                 fmt::format("The thermal state is {}, and Low Power Mode is off.", *state.thermal_state));
}

Check check_system_compiler(const Evidence& evidence) {
  if (evidence.coreml() == nullptr) return verdict(skipped, "Only Core ML uses it.");
  const Warning* suspect = find_warning(evidence, WarningCode::suspect_timing);
  if (suspect == nullptr) return verdict(ok, "No load has been cut off in the last half hour.");
  return verdict(warning, suspect->message,
                 "If one stays busy, run `sudo killall ANECompilerService ANELargeModelCompilerService`, or "
                 "restart the Mac.");
}

Check check_disk(const Evidence& evidence) {
  const std::string finding = fmt::format("{} is free.", bytes_text(evidence.free_disk_bytes));
  if (evidence.free_disk_bytes >= ample_disk_bytes) return verdict(ok, finding);
  return verdict(evidence.free_disk_bytes < least_disk_bytes ? failed : warning, finding,
                 "Free some space. Compiling a large model can need tens of gigabytes.");
}

Check check_local_network(const Evidence& evidence) {
  if (evidence.first.machine.service != "launch_agent")
    return verdict(ok, "Local Network privacy does not apply to this daemon.");
  return verdict(warning,
                 "This daemon is in a fleet, and is a LaunchAgent. From macOS 15, Local Network privacy can "
                 "keep one from PostgreSQL or the bucket, with \"No route to host\".",
                 "Uninstall the service, and install it with --system.");
}

Check check_engine(const EngineTrial& trial) {
  const EngineInfo& engine = trial.engine;
  if (engine.reason && engine.allowed == true)
    return verdict(failed, *engine.reason, "Take it out of allow-engines, or use a Mac that has it.");
  if (engine.reason) return verdict(skipped, *engine.reason);
  if (trial.failure)
    return verdict(failed, *trial.failure,
                   fmt::format("The other engines work without it. {}", send_us_this));
  return verdict(ok, fmt::format("{} compiled and ran a small program, and its answer was right.",
                                 engine.test_double ? "A test double" : "It"));
}

Check check_tool(const ToolInfo& tool) {
  const std::string command = fmt::format("`aneprof tools install {}`", tool.name);
  if (tool.state == ToolState::absent)
    return verdict(skipped, fmt::format("It is optional. {} installs it.", command));
  if (tool.state == ToolState::installed)
    return verdict(ok, fmt::format("Version {} is installed.", tool.version));
  return verdict(warning, "Another release of aneprof installed it, so it is not used.",
                 fmt::format("Run {}.", command));
}

constexpr auto all_checks = std::to_array<std::pair<const char*, Check (*)(const Evidence&)>>({
    {"core_ml", check_core_ml},
    {"devices", check_devices},
    {"model_runs", check_model_runs},
    {"neural_engine", check_neural_engine},
    {"cold_against_warm", check_cold_against_warm},
    {"private_api", check_private_api},
    {"priority", check_priority},
    {"power", check_power},
    {"system_compiler", check_system_compiler},
    {"disk", check_disk},
});

}  // namespace

std::vector<Check> run_checks(const Evidence& evidence) {
  std::vector<Check> checks;
  for (const auto& [name, check] : all_checks) {
    checks.push_back(check(evidence));
    checks.back().name = name;
  }
  if (evidence.is_in_a_fleet) checks.emplace_back(check_local_network(evidence)).name = "local_network";
  for (const EngineTrial& trial : evidence.trials) {
    checks.push_back(check_engine(trial));
    checks.back().name = trial.engine.name + "_engine";
  }
  for (const ToolInfo& tool : evidence.tools) {
    checks.emplace_back(check_tool(tool)).name = tool.name + "_tool";
  }
  return checks;
}

}  // namespace aneprof
