#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/job_request.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(MachineStatus, idle, busy, troubled, stopped, lost)

// Describes a machine that takes jobs from the queue, or once did.
struct FleetMachine {
  std::string name;
  MachineStatus state = MachineStatus::idle;
  std::optional<std::string> job;
  std::optional<std::string> trouble;
  Timestamp seen_at;
  std::string chip;
  std::optional<std::int64_t> memory_bytes;
  std::string os;
  std::string os_version;
  std::string os_build;
  std::vector<std::string> labels;
  std::string aneprof_version;
  std::vector<EngineInfo> engines;
  Omittable<std::vector<ToolInfo>> tools;

  bool is_online() const { return state != MachineStatus::stopped && state != MachineStatus::lost; }
};

struct Fleet {
  std::vector<FleetMachine> machines;
};

FleetMachine fleet_machine_of(const Machine& machine, const std::vector<std::string>& labels);

}  // namespace aneprof
