#pragma once

#include <optional>
#include <string>

namespace aneprof {

// Returns an error message, or nullopt if a gate of that name can be accepted.
std::optional<std::string> fault_in_accepted_gate(const std::string& name);

}  // namespace aneprof
