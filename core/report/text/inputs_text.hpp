#pragma once

#include <string>

#include "core/documents/result.hpp"

namespace aneprof {

// What the model was given, where that is more than its own summary says: shapes that were chosen, and values
// that are not plain random ones.
std::string inputs_text(const std::vector<Feature>& declared, const std::vector<InputSummary>& used);

}  // namespace aneprof
