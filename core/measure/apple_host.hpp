#pragma once

#include "core/protocol/launch.hpp"

// These functions need Foundation and IOKit. Where those frameworks are absent, they do nothing.
namespace aneprof {

void read_power_and_heat(MachineState& state);
Omittable<CoreMlFolders> find_coreml_folders();
// Prevents idle sleep until this process ends.
void keep_mac_awake();

}  // namespace aneprof
