#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace aneprof {

// For each run, the milliseconds spent in each node that ran, by the node's name.
using NodeTimes = std::vector<std::map<std::string, double>>;

// Reads the Chrome trace that ONNX Runtime's profiler writes.
NodeTimes parse_profiler_trace(std::string_view trace);

}  // namespace aneprof
