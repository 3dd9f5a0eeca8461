#pragma once

#include <vector>

#include "core/documents/gate.hpp"
#include "core/documents/job.hpp"

namespace aneprof {

// Returns true for a job that ended without success, and for a profile or a comparison in which a setting
// failed.
bool has_failed(const Job& job);

// Returns the gates, worst first. An unsuccessful job has none, nor does a profile without budgets.
std::vector<Gate> gates_of(const Job& job);

}  // namespace aneprof
