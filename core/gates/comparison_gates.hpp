#pragma once

#include "core/documents/job_request.hpp"
#include "core/documents/result.hpp"

namespace aneprof {

// Sets `gates` and `passed`. The result must already have its comparisons and each setting's measurement.
// `gaps` are further reasons why no gate on time, memory or placement can pass.
void settle_gates(JobResult& result, const JobRequest& request, std::vector<std::string> gaps = {});

}  // namespace aneprof
