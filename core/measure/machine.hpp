#pragma once

#include "core/documents/result.hpp"

namespace aneprof {

// Fills in every field except the engines.
Machine describe_machine();
MachineState read_machine_state();

// The ticks are summed over all cores, since the machine booted.
struct CpuTicks {
  std::int64_t busy = 0;
  std::int64_t idle = 0;
};

// The remaining functions are implemented separately for each platform.
void describe_platform(Machine& machine);
void read_platform_state(MachineState& state);
std::optional<CpuTicks> read_cpu_ticks();
// Sets the thread's priority, which reaches the Neural Engine's compiler and decides which cores a Mac uses.
void run_as_user_initiated();
// Pins the caller to `count` cores, so that both sides of a comparison share them. macOS does not allow this.
void keep_to_cores(int count);
// Records the peak memory use of this process.
void read_peak_memory(LaunchRecord& record);

}  // namespace aneprof
