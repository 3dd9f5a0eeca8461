#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <vector>

#include "core/documents/result.hpp"

namespace aneprof::coreml {

// Takes the values of Core ML's private analytics dictionary, and returns one function's rows in Core ML's
// order. Their format is not guaranteed, so missing or unexpected parts are skipped.
std::vector<OperationResult> read_analytics(const nlohmann::json& rows, const std::string& function);

}  // namespace aneprof::coreml
