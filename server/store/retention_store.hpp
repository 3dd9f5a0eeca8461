#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "server/store/sql/database.hpp"

namespace aneprof {

struct ModelUse {
  Timestamp used_at;
  // When a branch last had it as a base.
  Timestamp base_at;
  std::set<Digest> files;
};

// What clean-up asks of the database, and removes from it.
class RetentionStore {
 public:
  explicit RetentionStore(Database& database) : database_(database) {}

  std::map<Digest, ModelUse> models() const;
  bool is_part_of_a_model(const Digest& file) const;
  // The models and the input files of jobs that have not ended.
  std::set<Digest> needed_by_the_queue() const;
  // The models of each benchmark's latest commits, on those branches and on any that a suite or a batch
  // records.
  std::set<Digest> recent_records(const std::vector<std::string>& main_branches, std::int64_t commits) const;
  // Its jobs stay. Returns false, and removes nothing, if it has been used again since.
  bool remove_model(const Digest& id, Timestamp used_at);
  // With its history points. Throws unless it has ended.
  void remove_job(const std::string& id);

  std::int64_t detail_bytes() const;
  // Removes the ops, samples and events of some of the jobs that ended before that time, oldest first, and
  // stops once it has freed `wanted_bytes`. Returns the jobs' sizes, and is done when there are none.
  std::vector<std::int64_t> remove_some_details(Timestamp ended_before, std::int64_t wanted_bytes);

 private:
  Database& database_;
};

}  // namespace aneprof
