#pragma once

#include "core/documents/result.hpp"

namespace aneprof {

// Everything but the engines.
Machine describe_machine();
MachineState read_machine_state();

// Of all cores together, since the machine started.
struct CpuTicks {
  std::int64_t busy = 0;
  std::int64_t idle = 0;
};

// Each platform has its own of the rest.
void describe_platform(Machine& machine);
void read_platform_state(MachineState& state);
std::optional<CpuTicks> read_cpu_ticks();
// The caller's priority reaches the Neural Engine's compiler, and decides which cores a Mac uses.
void run_as_user_initiated();
// So that both sides of a pair get the same ones. macOS does not allow it.
void keep_to_cores(int count);
// The most that this process has held.
void read_peak_memory(LaunchRecord& record);

}  // namespace aneprof
