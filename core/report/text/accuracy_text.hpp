#pragma once

#include <string>
#include <vector>

#include "core/documents/result.hpp"

namespace aneprof {

// Empty if no measurement has its accuracy.
std::string accuracy_text(const std::vector<Measurement>& measurements, std::optional<double> min_snr_db);

}  // namespace aneprof
