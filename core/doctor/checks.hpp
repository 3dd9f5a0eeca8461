#pragma once

#include "core/doctor/evidence.hpp"

namespace aneprof {

// Checks whether this machine gives figures that can be trusted, and advises what to do where it does not.
std::vector<Check> run_checks(const Evidence& evidence);

}  // namespace aneprof
