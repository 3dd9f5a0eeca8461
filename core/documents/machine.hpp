#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/model.hpp"
#include "core/values/enum_names.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(ComputeUnits, all, cpu_only, cpu_and_gpu, cpu_and_neural_engine, neural_engine)

BOOST_DEFINE_ENUM_CLASS(Device, cpu, gpu, ane)

constexpr std::array core_ml_compute_units = {ComputeUnits::all, ComputeUnits::cpu_only,
                                              ComputeUnits::cpu_and_gpu, ComputeUnits::cpu_and_neural_engine};
constexpr std::array every_compute_units = {ComputeUnits::all, ComputeUnits::cpu_only,
                                            ComputeUnits::cpu_and_gpu, ComputeUnits::cpu_and_neural_engine,
                                            ComputeUnits::neural_engine};

constexpr bool allows_neural_engine(ComputeUnits units) {
  return units != ComputeUnits::cpu_only && units != ComputeUnits::cpu_and_gpu;
}

constexpr std::string_view coreml_engine_name = core_ml_runtime.engine;
constexpr std::string_view onnxruntime_engine_name = "onnxruntime";

// Describes an engine that needs more than itself to go beyond the CPU.
struct Acceleration {
  // Any other format runs on the CPU alone.
  std::vector<ModelFormat> formats;
  // This says what the machine lacks, if the engine has only the CPU here.
  Omittable<std::string> reason;
};

struct EngineInfo {
  std::string name;
  std::optional<std::string> version;
  bool available = false;
  std::optional<std::string> reason;
  // This is set only for an engine that is off until the daemon's settings allow it.
  Omittable<bool> allowed;
  bool test_double = false;
  std::vector<ModelFormat> formats;
  // This maps each format that the engine knows, but cannot take on this machine, to the reason.
  Omittable<std::map<std::string, std::string>> withheld_formats;
  // These are the names of the EngineOptions fields that the engine takes.
  Omittable<std::vector<std::string>> options;
  std::vector<Device> devices;
  std::vector<ComputeUnits> compute_units;
  // This maps each setting that the engine knows, but cannot offer on this machine, to the reason.
  std::map<std::string, std::string> withheld_compute_units;
  Omittable<Acceleration> acceleration;
  // A report shows this sentence beside the engine's figures.
  Omittable<std::string> note;
};

// A tool is a Python environment that `aneprof tools install` makes for an account.
BOOST_DEFINE_ENUM_CLASS(PythonTool, coremltools, coreai, iree)
// An outdated tool was installed by a release that pinned other versions, and is not used.
BOOST_DEFINE_ENUM_CLASS(ToolState, installed, outdated, absent)

struct ToolInfo {
  std::string name;
  ToolState state = ToolState::absent;
  std::string version;

  bool operator==(const ToolInfo&) const = default;
};

struct ToolList {
  std::vector<ToolInfo> tools;
};

struct Machine {
  std::string name;
  std::string os;
  std::string os_version;
  std::string os_build;
  std::string architecture;
  std::string chip;
  std::optional<std::string> hardware_model;
  std::optional<bool> virtual_machine;
  std::optional<int> cpu_count;
  std::optional<std::int64_t> memory_bytes;
  std::string aneprof_version;
  Omittable<std::string> aneprof_commit;
  // This says what started the daemon, and is null unless `aneprof service` set the daemon up.
  std::optional<std::string> service;
  std::vector<EngineInfo> engines;
  // Only /v1/machine and the doctor list these, since they can change while the daemon runs.
  Omittable<std::vector<ToolInfo>> tools;
};

// Records the machine's load and condition at the start of a launch.
struct MachineState {
  std::optional<double> load_average;
  std::optional<std::int64_t> available_memory_bytes;
  std::optional<std::string> thermal_state;
  std::optional<bool> low_power_mode;
  std::optional<std::string> power_source;
  std::optional<std::string> quality_of_service;
  std::optional<bool> console_login;
};

struct Health {
  std::string status;
  std::string version;
};

}  // namespace aneprof
