#pragma once

#include "clients/cli/suite/benchmarks.hpp"
#include "clients/cli/suite/checkout_files.hpp"
#include "core/documents/suite_manifest.hpp"

namespace aneprof {

// Records in the manifest what the suite had at the merge base, which benchmarks the branch added, and where
// the target branch last changed each model. The manifest must already list `benchmarks`, in the same order.
void note_branch_changes(SuiteManifest& manifest, const Suite& suite,
                         const std::vector<Benchmark>& benchmarks,
                         const std::vector<std::string>& base_commits, const GitRepository& git,
                         const CheckoutFiles& files);

}  // namespace aneprof
