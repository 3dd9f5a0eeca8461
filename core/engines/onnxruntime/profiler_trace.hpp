#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace aneprof {

// Each element is one run, and maps the name of each node that ran to its time in milliseconds.
using NodeTimes = std::vector<std::map<std::string, double>>;

// The event that times a node is named for the node, with this ending.
constexpr std::string_view node_event_suffix = "_kernel_time";

// Reads the Chrome trace that ONNX Runtime's profiler writes.
NodeTimes parse_profiler_trace(std::string_view trace);

}  // namespace aneprof
