#pragma once

#include <string>
#include <vector>

#include "core/documents/result.hpp"

namespace aneprof {

// Returns a line that names the setting to ship. Returns an empty string unless a setting beats `all`, or
// every other setting, by more than noise.
std::string quickest_setting_text(const std::vector<Measurement>& measurements);

}  // namespace aneprof
