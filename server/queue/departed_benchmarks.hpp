#pragma once

#include <vector>

#include "core/documents/batch.hpp"
#include "server/jobs/admission/base_finder.hpp"

namespace aneprof {

// Describes a benchmark that the target branch has, and that a branch's suite no longer lists.
struct DepartedBenchmark {
  std::string name;
  // This is true if the branch removed the benchmark's table from the suite file. Otherwise the table is
  // there, but no longer finds the model.
  bool was_removed = false;
  // This is false if this run chose nothing else from the benchmark's table.
  bool concerns_this_run = true;
  // This is true if the branch changed the model, which still exists but is no longer listed.
  bool is_modified = false;
  // This is set if the model is unchanged but has been renamed.
  std::optional<std::string> new_name;
};

// Finds departed benchmarks from what Git shows, and from what the target branch's latest run of this suite
// listed. That run also covers models that Git does not track.
std::vector<DepartedBenchmark> find_departed(const SuiteManifest& suite, const std::string& project,
                                             BaseFinder& finder);

// Returns, for a run that records, the untracked models that the previous run found and that are gone
// although their table remains. It skips a table that finds a new model, since that may be a rename.
std::vector<DepartedBenchmark> find_unbuilt(const SuiteManifest& suite, const std::string& project,
                                            BaseFinder& finder);

BatchEntry entry_of(const DepartedBenchmark& departed);

}  // namespace aneprof
