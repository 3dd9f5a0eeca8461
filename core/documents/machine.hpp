#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/enum_names.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(ComputeUnits, all, cpu_only, cpu_and_gpu, cpu_and_neural_engine)

struct EngineInfo {
  std::string name;
  std::optional<std::string> version;
  bool available = false;
  std::optional<std::string> reason;
  std::vector<ComputeUnits> compute_units;
};

struct Machine {
  std::string name;
  std::string os;
  std::string os_version;
  std::string os_build;
  std::string architecture;
  std::string chip;
  int cpu_count = 0;
  std::int64_t memory_bytes = 0;
  std::string aneprof_version;
  std::vector<EngineInfo> engines;
};

// What else the machine was doing when a launch began.
struct MachineState {
  std::optional<double> load_average;
  std::optional<std::int64_t> available_memory_bytes;
};

struct Health {
  std::string status;
  std::string version;
};

}  // namespace aneprof
