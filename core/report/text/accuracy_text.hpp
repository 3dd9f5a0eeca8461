#pragma once

#include <string>
#include <vector>

#include "core/documents/result.hpp"

namespace aneprof {

// Returns an empty string if no measurement has accuracy results.
std::string accuracy_text(const std::vector<Measurement>& measurements, std::optional<double> min_snr_db);

}  // namespace aneprof
