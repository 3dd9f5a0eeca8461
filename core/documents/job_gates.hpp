#pragma once

#include <vector>

#include "core/documents/gate.hpp"
#include "core/documents/job.hpp"

namespace aneprof {

// A job that failed, or a comparison in which one of the settings failed.
bool has_failed(const Job& job);

// Whether each setting's outputs reach the request's `min_snr_db`, which must be set.
Gate accuracy_gate_of(const JobRequest& request, const std::vector<Measurement>& measurements);

// Worst first. A job that did not succeed has none, and neither has a profile without `min_snr_db`.
std::vector<Gate> gates_of(const Job& job);

}  // namespace aneprof
