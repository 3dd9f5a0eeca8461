#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/documents/job_request.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(Standing, idle, busy, troubled, stopped, lost)

// A machine that takes jobs from the queue, or once did.
struct FleetMachine {
  std::string name;
  Standing state = Standing::idle;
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

  bool is_online() const { return state != Standing::stopped && state != Standing::lost; }
};

struct Fleet {
  std::vector<FleetMachine> machines;
};

FleetMachine fleet_machine_of(const Machine& machine, const std::vector<std::string>& labels);

// Phrases such as `the chip "m4"`. A machine can run a job if it offers every trait that the job needs. They
// are stored, so their wording is fixed.
using Traits = std::set<std::string>;

Traits offers_of(const FleetMachine& machine);
Traits needs_of(const MachineChoice& choice);
bool suits(const FleetMachine& machine, const MachineChoice& choice);
std::string engine_trait(const std::string& engine);
// For a job that names no engine.
std::string default_engine_trait(const std::string& engine, ModelFormat format);
constexpr const char* neural_engine_trait = "a Neural Engine";

}  // namespace aneprof
