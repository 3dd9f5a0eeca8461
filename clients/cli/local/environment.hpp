#pragma once

#include <optional>
#include <string>

namespace aneprof {

// An empty variable counts as unset.
std::optional<std::string> environment_value(const char* name);

}  // namespace aneprof
