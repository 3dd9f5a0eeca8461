#pragma once

#include <string>

#include "core/documents/job.hpp"

namespace aneprof {

// For a POSIX shell. It names stored models and inputs by their digests, and leaves out the context, so that
// running it adds nothing to a project's history.
std::string reproducing_command(const JobRequest& request, const Digest& model, const JobResult& result);

}  // namespace aneprof
