#pragma once

#include <cstdint>
#include <optional>

#include "core/documents/machine.hpp"

namespace aneprof {

// Everything but the engines.
Machine describe_machine();
MachineState read_machine_state();

// Each platform has its own of these three.
void describe_platform(Machine& machine);
std::optional<std::int64_t> available_memory_bytes();
// The most that this process has held.
std::optional<std::int64_t> peak_memory_bytes();

}  // namespace aneprof
