#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/documents/job.hpp"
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

// Sums up one model among several that were compared with the same original.
struct Variant {
  ModelIdentity model;
  // The original has no job of its own.
  std::optional<std::string> job;
  std::optional<double> size_bytes;
  std::optional<double> predict_ms;
  // The ratio of predict times and its interval are against the original's.
  std::optional<double> ratio;
  std::optional<std::vector<double>> ci95;
  std::optional<double> ane_percent;
  // This is the output that is furthest from the expected values.
  std::optional<OutputAccuracy> accuracy;
  // This is true if no other variant is as good in size, speed, ANE share and accuracy, and better in one.
  bool unbeaten = false;
  // These are the gates that did not pass or were only accepted, worst first.
  std::vector<Gate> gates;
  std::vector<WeightDifference> most_hurt;
};

struct VariantTable {
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  // These are set if the times are those at the upper bound.
  Omittable<std::map<std::string, Shape>> shapes;
  FallbackSource ane_source = FallbackSource::predicted;
  // This says in words where the expected outputs came from.
  std::string reference;
  // The original comes first, and then the others from the most to the least accurate.
  std::vector<Variant> rows;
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
  Omittable<VariantTable> variants;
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
