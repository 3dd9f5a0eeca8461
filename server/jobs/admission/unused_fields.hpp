#pragma once

#include <vector>

#include "core/documents/job_request.hpp"
#include "core/documents/warning.hpp"

namespace aneprof {

// How a request reached the daemon, which decides what its job may leave unused.
enum class Arrival : std::uint8_t {
  alone,
  in_a_batch,
  // Its settings serve both for recording and for comparing, so each of the two leaves some unused.
  in_a_suite,
};

// Throws for a field that this kind of job cannot honour and whose loss could mislead, such as a gate.
void refuse_foreign_fields(const JobRequest& request, Arrival arrival);

// A warning that names whatever else was set and has no effect. `defaults` is a request that sets nothing.
std::vector<Warning> warn_of_unused_fields(const JobRequest& request, const JobRequest& defaults,
                                           Arrival arrival);

}  // namespace aneprof
