#pragma once

#include <string>
#include <vector>

#include "core/documents/result.hpp"

namespace aneprof {

// Renders one setting's ops, slowest first, with the columns that its engine filled.
std::string operations_text(ComputeUnits units, std::vector<OperationResult> operations);

}  // namespace aneprof
