#pragma once

#include "core/protocol/launch.hpp"

// What only Foundation and IOKit can tell or do. Where there are none, each does nothing.
namespace aneprof {

void read_power_and_heat(MachineState& state);
Omittable<CoreMlFolders> find_coreml_folders();
// Until this process ends.
void keep_mac_awake();

}  // namespace aneprof
