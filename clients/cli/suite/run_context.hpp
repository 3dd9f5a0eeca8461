#pragma once

#include "clients/cli/suite/benchmarks.hpp"
#include "clients/cli/suite/suite_file.hpp"
#include "core/documents/batch.hpp"

namespace aneprof {

// What the user's flags say of a run.
struct RunOptions {
  // Only its context and its settings for the queue and the gates count.
  JobRequest request;
  std::optional<std::string> base_revision;
  bool record = false;
  bool compare_unchanged = false;
};

// A batch without its jobs: the project, the commit, the manifest of all the suite's benchmarks and, on a
// branch, where its bases are sought. Flags come first, then the CI's variables for the branch, and Git for
// the rest.
BatchRequest find_run_context(const Suite& suite, const std::vector<Benchmark>& benchmarks,
                              const RunOptions& options);

}  // namespace aneprof
