#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <vector>

#include "core/documents/result.hpp"

namespace aneprof::coreml {

// Takes the values of Core ML's private analytics dictionary, and gives one function's rows in Core ML's
// order. Nothing promises their form, so a part that is missing or strange is passed over.
std::vector<OperationResult> read_analytics(const nlohmann::json& rows, const std::string& function);

}  // namespace aneprof::coreml
