#pragma once

#include <string>

#include "core/documents/machine.hpp"

namespace aneprof {

// Describes the machine in one line.
std::string machine_text(const Machine& machine);

}  // namespace aneprof
