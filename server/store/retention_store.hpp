#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "server/store/sql/database.hpp"

namespace aneprof {

struct ModelUse {
  Timestamp used_at;
  // This is when a branch last used the model as its base.
  Timestamp base_at;
  std::set<Digest> files;
};

// Runs the queries and deletions that clean-up needs.
class RetentionStore {
 public:
  explicit RetentionStore(Database& database) : database_(database) {}

  // Both hold the value of each setting of retention that a daemon of this lab was given, by its flag.
  std::map<std::string, double> settings() const;
  void note_settings(const std::map<std::string, double>& settings);

  std::map<Digest, ModelUse> models() const;
  bool is_part_of_a_model(const Digest& file) const;
  // Returns the digests of the models and input files of queued and running jobs.
  std::set<Digest> needed_by_the_queue() const;
  // Returns the models recorded at each benchmark's latest `commits` commits, on the main branches and on any
  // branch that a suite or a batch records.
  std::set<Digest> recent_records(const std::vector<std::string>& main_branches, std::int64_t commits) const;
  // Keeps the model's jobs. Returns false, and removes nothing, if the model was used after `used_at`.
  bool remove_model(const Digest& id, Timestamp used_at);
  // Removes the job's history points too. Throws unless the job has ended.
  void remove_job(const std::string& id);

  std::int64_t detail_bytes() const;
  // Removes the ops, samples and events of some jobs that ended before `ended_before`, oldest first, and
  // stops once it has freed `wanted_bytes`. Returns the bytes freed for each job, or an empty list when done.
  std::vector<std::int64_t> remove_some_details(Timestamp ended_before, std::int64_t wanted_bytes);

 private:
  Database& database_;
};

}  // namespace aneprof
