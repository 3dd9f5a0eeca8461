#pragma once

#include <optional>
#include <vector>

#include "core/documents/result.hpp"
#include "core/model/graph/probe.hpp"

namespace aneprof {

// Plans the probes of a run in float32 that show which values would not have fitted their float16.
std::vector<Probe> overflow_probes(const std::string& stage, const Operation& operation);

std::optional<Overflow> first_overflow_in(const std::vector<Reading>& readings);

}  // namespace aneprof
