#pragma once

#include <string>
#include <vector>

#include "core/documents/result.hpp"

namespace aneprof {

// Returns an empty string if no measurement has accuracy results.
std::string accuracy_text(const JobResult& result, std::optional<double> min_snr_db);

// Returns text such as "33.1 dB", "exact" or "not comparable".
std::string snr_text(const OutputAccuracy& output);

}  // namespace aneprof
