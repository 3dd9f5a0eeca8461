#pragma once

#include <string>
#include <vector>

#include "core/documents/fallback.hpp"

namespace aneprof {

// The report fits on one screen, unless the document lists its ops.
std::string fallback_text(const Fallback& fallback);

// Renders one model's predictions, with a column for each chip.
std::string chips_text(const std::vector<Fallback>& fallbacks);

}  // namespace aneprof
