#pragma once

#include <string>

#include "core/documents/result.hpp"

namespace aneprof {

// Each is empty for an engine that gives none.
std::string breakdown_text(const Measurement& measurement);
std::string tools_text(const Measurement& measurement);

}  // namespace aneprof
