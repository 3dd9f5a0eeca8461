#pragma once

#include <vector>

#include "core/protocol/launch.hpp"

namespace aneprof {

// Returns a case for each function of the model, and for each set of shapes that it is to take. The first is
// one that the request's shapes and inputs are for. Throws if they suit no function.
std::vector<FixCase> fix_cases_of(const ModelDescription& model, const JobRequest& request);

JobRequest request_of_case(JobRequest request, const FixCase& one);

}  // namespace aneprof
