#pragma once

#include <vector>

#include "core/documents/batch.hpp"
#include "server/jobs/admission/base_finder.hpp"

namespace aneprof {

// A benchmark that the target branch has, and that the suite of a branch no longer gives.
struct DepartedBenchmark {
  std::string name;
  // The branch took its table out of the suite file. Otherwise the table is there, and no longer finds the
  // model.
  bool was_removed = false;
  // False if this run chose nothing else from its table.
  bool concerns_this_run = true;
  // The branch has changed its model, which is still there and which nothing lists any more.
  bool is_modified = false;
  // Set if its model, unchanged, has another name now.
  std::optional<std::string> new_name;
};

// From what Git shows, and from what the target branch's latest run of this suite listed, which also covers
// models that Git does not track.
std::vector<DepartedBenchmark> find_departed(const SuiteManifest& suite, const std::string& project,
                                             BaseFinder& finder);

// For a run that records: the models that Git does not track, that the run before found, and that are gone
// although their table is not. A table that finds a new model may only have had one renamed, and is passed
// over.
std::vector<DepartedBenchmark> find_unbuilt(const SuiteManifest& suite, const std::string& project,
                                            BaseFinder& finder);

BatchEntry entry_of(const DepartedBenchmark& departed);

}  // namespace aneprof
