#pragma once

#include "clients/cli/invocation.hpp"
#include "clients/cli/suite/suite_file.hpp"

namespace aneprof {

// A batch without its jobs: the project, the commit and, on a branch, where its bases are sought.
// Flags come first, then the CI's variables for the branch, and Git for the rest.
BatchRequest find_run_context(const Suite& suite, const Invocation& invocation);

}  // namespace aneprof
