#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/documents/batch.hpp"
#include "core/documents/history/job_outcome.hpp"
#include "core/documents/lab/queue_status.hpp"
#include "core/system/uuid.hpp"
#include "server/store/jobs/idempotency.hpp"
#include "server/store/jobs/routing.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

struct NewJob {
  JobRequest request;
  ModelIdentity model;
  std::optional<Idempotency> idempotency;
  // Set for a job that needs no machine, which ends as it is added.
  std::optional<JobOutcome> outcome;
  Routing routing;
  std::vector<Warning> warnings;
  // A trial never becomes a record, whatever its context says.
  bool is_trial = false;
  std::string id = new_uuid();
};

struct NewBatch {
  // Without its jobs.
  Batch plan;
  std::vector<NewJob> jobs;
  // The models that branches have as their bases, for retention to keep.
  std::set<Digest> bases;
  std::optional<Idempotency> idempotency;
};

// Part of a transaction. It checks nothing.
void insert_job(Connection& connection, const NewJob& job, const std::optional<std::string>& batch_id = {},
                Timestamp now = Timestamp::now());

// What clients do to jobs, each change with its event in one transaction.
class JobWriter {
 public:
  JobWriter(Database& database, std::int64_t max_queued_jobs)
      : database_(database), max_queued_jobs_(max_queued_jobs) {}

  // The id of the job that this key made before. Throws if it made another, or if a new job has no room.
  // add() asks the same again; this lets a caller ask before it spends time on the model.
  std::optional<std::string> check_submission(const std::optional<Idempotency>& idempotency,
                                              bool may_make_room) const;
  // This and add_batch() first cancel the jobs that the request supersedes.
  std::string add(const NewJob& job);
  // A batch adds all of its jobs, or none.
  std::optional<std::string> check_batch(const std::optional<Idempotency>& idempotency) const;
  std::string add_batch(const NewBatch& batch, const BatchRequest& request);
  // Ends a queued job, and marks a running one.
  void request_cancel(const std::string& id);
  void set_queue_state(QueueState state);

 private:
  Database& database_;
  std::int64_t max_queued_jobs_;
};

}  // namespace aneprof
