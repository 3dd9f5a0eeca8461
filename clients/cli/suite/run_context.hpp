#pragma once

#include "clients/cli/suite/benchmarks.hpp"
#include "clients/cli/suite/suite_file.hpp"
#include "core/documents/batch.hpp"

namespace aneprof {

// Holds what the user's flags say about a run.
struct RunOptions {
  // Only the request's context and its settings for the queue and the gates are used.
  JobRequest request;
  std::optional<std::string> base_revision;
  bool record = false;
  bool compare_unchanged = false;
};

// Returns a batch request with no jobs yet. It has the project, the commit, the manifest of all the suite's
// benchmarks and, on a branch, where to look for bases. Flags take precedence, then the CI's variables for
// the branch, and Git supplies the rest.
BatchRequest find_run_context(const Suite& suite, const std::vector<Benchmark>& benchmarks,
                              const RunOptions& options);

}  // namespace aneprof
