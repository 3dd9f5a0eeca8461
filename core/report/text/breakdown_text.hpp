#pragma once

#include <string>

#include "core/documents/result.hpp"

namespace aneprof {

// Each function returns an empty string if the engine does not report that information.
std::string breakdown_text(const Measurement& measurement);
std::string tools_text(const Measurement& measurement);

}  // namespace aneprof
