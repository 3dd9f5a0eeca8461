#pragma once

#include <string>
#include <vector>

#include "core/documents/result.hpp"

namespace aneprof {

// A line that names the setting to ship. Empty unless one is quicker than `all`, or than every other, beyond
// noise.
std::string quickest_setting_text(const std::vector<Measurement>& measurements);

}  // namespace aneprof
