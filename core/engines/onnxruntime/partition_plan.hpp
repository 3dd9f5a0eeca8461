#pragma once

#include <string_view>

#include "core/protocol/launch.hpp"

namespace aneprof {

// Lists the nodes that ran, from the profiler's trace of a session that has the Core ML provider. Each of the
// provider's partitions is one node, which gets no device.
Plan plan_of_partitions(std::string_view trace);

}  // namespace aneprof
