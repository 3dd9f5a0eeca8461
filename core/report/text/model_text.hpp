#pragma once

#include <string>

#include "core/documents/model.hpp"

namespace aneprof {

// Renders the head of a report: the model's name, author, precision, inputs and outputs.
std::string model_summary_text(const ModelDescription& model, const std::optional<std::string>& function);
// Renders everything that an inspection found.
std::string model_text(const ModelDescription& model);

}  // namespace aneprof
