#pragma once

#include "clients/cli/flags/invocation.hpp"
#include "clients/cli/suite/benchmarks.hpp"
#include "clients/cli/suite/suite_file.hpp"

namespace aneprof {

// A batch without its jobs: the project, the commit, the manifest of all the suite's benchmarks and, on a
// branch, where its bases are sought. Flags come first, then the CI's variables for the branch, and Git for
// the rest.
BatchRequest find_run_context(const Suite& suite, const std::vector<Benchmark>& benchmarks,
                              const Invocation& invocation);

}  // namespace aneprof
