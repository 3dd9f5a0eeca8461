#pragma once

#include <string>

#include "core/documents/machine.hpp"

namespace aneprof {

// One line.
std::string machine_text(const Machine& machine);

}  // namespace aneprof
