#include "core/documents/lab/fleet.hpp"

namespace aneprof {

FleetMachine fleet_machine_of(const Machine& machine, const std::vector<std::string>& labels) {
  return {.name = machine.name,
          .chip = machine.chip,
          .memory_bytes = machine.memory_bytes,
          .os = machine.os,
          .os_version = machine.os_version,
          .os_build = machine.os_build,
          .labels = labels,
          .aneprof_version = machine.aneprof_version,
          .engines = machine.engines,
          .tools = machine.tools};
}

}  // namespace aneprof
