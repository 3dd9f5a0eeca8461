#pragma once

#include <string>

#include "core/documents/job.hpp"

namespace aneprof {

// For a POSIX shell. It names stored models and inputs by their digests. It leaves out the branch and the
// commit, so that running it records nothing, and adds no point to a branch's history.
std::string reproducing_command(const JobRequest& request, const ModelIdentity& model,
                                const JobResult& result);

}  // namespace aneprof
