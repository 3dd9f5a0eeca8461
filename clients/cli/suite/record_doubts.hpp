#pragma once

#include "clients/cli/suite/benchmarks.hpp"
#include "clients/cli/suite/checkout_files.hpp"
#include "core/documents/suite_manifest.hpp"

namespace aneprof {

struct RecordingState {
  // --commit names another commit than HEAD.
  bool is_of_another_commit = false;
  // An earlier commit of the branch is checked out as a detached HEAD, to fill in the history.
  bool is_filling_in = false;
  // A CI starts from a clean checkout, so whatever differs from the commit is the build's doing.
  bool is_in_ci = false;
  // This is set only outside CI, and only if HEAD has commits that origin's main branch lacks.
  std::optional<std::string> last_pushed_commit;
};

// Marks in the manifest each model that may not match the commit. The manifest must already list
// `benchmarks`, in the same order.
void note_record_doubts(SuiteManifest& manifest, const std::vector<Benchmark>& benchmarks,
                        const RecordingState& state, const GitRepository& git, const CheckoutFiles& files);

// Does the same as note_record_doubts(), for a run that compares.
void note_branch_doubts(SuiteManifest& manifest, const std::vector<Benchmark>& benchmarks,
                        const std::string& merge_base, bool is_in_ci, const GitRepository& git,
                        const CheckoutFiles& files);

}  // namespace aneprof
