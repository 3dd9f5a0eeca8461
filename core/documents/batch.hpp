#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/documents/job.hpp"
#include "core/documents/job_gates.hpp"
#include "core/documents/suite_manifest.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(BatchState, queued, running, finished)
BOOST_DEFINE_ENUM_CLASS(EntryAction, submitted, compared, no_base, unchanged, refused, removed, missing)

// Names a benchmark that the client could not send.
struct MissingBenchmark {
  std::string benchmark;
  std::string detail;
};

struct BatchRequest {
  std::vector<JobRequest> jobs;
  JobContext context;
  // The merge base comes first, and then its ancestors.
  std::vector<std::string> base_commits;
  Omittable<std::vector<std::string>> base_branches;
  Omittable<std::vector<std::string>> accept;
  Omittable<std::map<std::string, std::string>> accepted_by;
  Omittable<bool> replace;
  Omittable<SuiteManifest> suite;
  bool compare_unchanged = false;
  std::vector<MissingBenchmark> missing;
  Omittable<Priority> priority;
  Omittable<std::string> submitter;
  Omittable<std::string> supersede;
};

// Records what the batch did with one benchmark.
struct BatchEntry {
  std::string benchmark;
  EntryAction action = EntryAction::submitted;
  std::optional<std::string> job;
  std::optional<std::string> base_commit;
  std::optional<int> commits_before_merge_base;
  std::optional<std::string> detail;
  // Admission sets the gates that need no measurement, and settle() adds the gates of the entry's job.
  std::vector<Gate> gates;
  // This is the chip that the entry's job asked for.
  Omittable<std::string> chip;
  // The engine is set only if the batch runs this benchmark on several engines.
  Omittable<std::string> engine;
};

struct Batch {
  std::string id;
  BatchState state = BatchState::queued;
  std::optional<Verdict> verdict;
  bool passed = false;
  std::vector<Gate> gates;
  Timestamp created_at;
  JobContext context;
  std::optional<std::string> merge_base;
  std::vector<BatchEntry> entries;
  // The jobs are in the order of their entries.
  std::vector<Job> jobs;
};

struct EntryWithJob {
  const BatchEntry& entry;
  const Job* job;
};

std::vector<EntryWithJob> entries_with_jobs(const Batch& batch);
// Includes the chip and the engine, since a batch may run one benchmark on several of them.
std::string title_of(const BatchEntry& entry);

}  // namespace aneprof
