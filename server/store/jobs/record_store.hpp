#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/documents/batch.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

// A record names the model that a branch had for a benchmark at one commit.
struct Record {
  std::string benchmark;
  std::optional<std::string> branch;
  std::string commit;
  ModelIdentity model;
  // This is the model's content id, or its own id if the content id is not known.
  Digest content;
  std::optional<std::string> batch;
};

struct RecordedBenchmark {
  std::string project;
  std::optional<std::string> branch;
  std::string benchmark;
};

// Holds what a batch recorded. `suite` is null if no suite sent the batch, or if version 0.1.0 stored it.
struct RecordedRun {
  std::optional<SuiteManifest> suite;
  std::vector<BatchEntry> entries;
};

class RecordStore {
 public:
  explicit RecordStore(Database& database) : database_(database) {}

  // Returns every benchmark's and branch's records, oldest first. Throws if a short hash fits two commits.
  std::vector<Record> records_at(const std::string& project, const std::string& commit) const;
  RecordedRun run_of(const std::string& batch_id) const;
  std::vector<Digest> stored_models_with(const Digest& content) const;
  // The list only tells a user what exists, so a very long one is truncated.
  std::vector<RecordedBenchmark> recorded_benchmarks() const;

 private:
  Database& database_;
};

// Marks a profile that is being inserted as a record. Returns false instead if another model is recorded for
// that benchmark, branch and commit, and `replace` is not set.
bool add_record(Connection& connection, const std::string& job_id, const JobRequest& request,
                const ModelIdentity& model);

}  // namespace aneprof
