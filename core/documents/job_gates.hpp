#pragma once

#include <vector>

#include "core/documents/gate.hpp"
#include "core/documents/job.hpp"

namespace aneprof {

// Returns true for a job that ended without success, and for a comparison in which a setting failed.
bool has_failed(const Job& job);

// Checks that each setting's outputs reach the request's `min_snr_db`, which must be set.
Gate accuracy_gate_of(const JobRequest& request, const std::vector<Measurement>& measurements);

// Returns the gates, worst first. An unsuccessful job has none, nor does a profile without `min_snr_db`.
std::vector<Gate> gates_of(const Job& job);

}  // namespace aneprof
