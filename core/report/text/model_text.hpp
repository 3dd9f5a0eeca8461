#pragma once

#include <string>

#include "core/documents/model.hpp"

namespace aneprof {

// The name, author, precision, inputs and outputs: the head of a report.
std::string model_summary_text(const ModelDescription& model, const std::optional<std::string>& function);
// Everything that an inspection found.
std::string model_text(const ModelDescription& model);

}  // namespace aneprof
