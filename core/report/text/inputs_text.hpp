#pragma once

#include <string>

#include "core/documents/result.hpp"

namespace aneprof {

// Describes what the model's summary does not say about the inputs: the shapes that were chosen, and any
// values that are not plain random numbers.
std::string inputs_text(const std::vector<Feature>& declared, const std::vector<InputSummary>& used);

}  // namespace aneprof
