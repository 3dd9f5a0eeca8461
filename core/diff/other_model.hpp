#pragma once

#include "core/documents/job_request.hpp"

namespace aneprof {

// Returns the request as a base or a reference gets it. That leaves out the dataset, and the shapes and
// values of inputs that the model lacks, since it gets those through the inputs that they were renamed to.
// The base also gets its own, once the request names it by its id.
JobRequest request_for_other_model(JobRequest request, const ModelDescription& model);

// A reference also runs its default function if it lacks the named one, and takes no engine options.
JobRequest request_for_reference(JobRequest request, const ModelDescription& model);

}  // namespace aneprof
