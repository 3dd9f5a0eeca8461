#pragma once

#include <string>
#include <vector>

#include "core/documents/fallback.hpp"

namespace aneprof {

// Short enough for one screen, unless the document lists its ops.
std::string fallback_text(const Fallback& fallback);

// One model's predictions, in a column for each chip.
std::string chips_text(const std::vector<Fallback>& fallbacks);

}  // namespace aneprof
