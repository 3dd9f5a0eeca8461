#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/documents/batch.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

// The model that a branch had for a benchmark at one commit.
struct Record {
  std::string benchmark;
  std::optional<std::string> branch;
  std::string commit;
  ModelIdentity model;
  // The model's own id where its content id is not known.
  Digest content;
  std::optional<std::string> batch;
};

struct RecordedBenchmark {
  std::string project;
  std::optional<std::string> branch;
  std::string benchmark;
};

// What a batch recorded. It has no manifest if no suite sent it, or if version 0.1.0 stored it.
struct RecordedRun {
  std::optional<SuiteManifest> suite;
  std::vector<BatchEntry> entries;
};

class RecordStore {
 public:
  explicit RecordStore(Database& database) : database_(database) {}

  // Those of every benchmark and branch, oldest first. Throws if a short hash fits two commits.
  std::vector<Record> records_at(const std::string& project, const std::string& commit) const;
  RecordedRun run_of(const std::string& batch_id) const;
  std::vector<Digest> stored_models_with(const Digest& content) const;
  // For telling a user what is there, so a very long list is cut.
  std::vector<RecordedBenchmark> recorded_benchmarks() const;

 private:
  Database& database_;
};

// Makes a profile that is being inserted a record, unless another model stands there and `replace` is not
// set. Returns whether it did.
bool add_record(Connection& connection, const std::string& job_id, const JobRequest& request,
                const ModelIdentity& model);

}  // namespace aneprof
