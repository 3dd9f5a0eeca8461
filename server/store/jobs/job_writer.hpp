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
  // The outcome is set for a job that needs no machine. Such a job ends as it is added.
  std::optional<JobOutcome> outcome;
  Routing routing;
  std::vector<Warning> warnings;
  // A trial never becomes a record, whatever its context says.
  bool is_trial = false;
  std::string id = new_uuid();
};

struct NewBatch {
  // The plan's own list of jobs is empty.
  Batch plan;
  std::vector<NewJob> jobs;
  // Branches use these models as their bases, so retention keeps them.
  std::set<Digest> bases;
  std::optional<Idempotency> idempotency;
};

// Runs inside the caller's transaction, and makes none of JobWriter's checks.
void insert_job(Connection& connection, const NewJob& job, const std::optional<std::string>& batch_id = {},
                Timestamp now = Timestamp::now());

// Makes clients' changes to jobs, each in one transaction with its event.
class JobWriter {
 public:
  JobWriter(Database& database, std::int64_t max_queued_jobs)
      : database_(database), max_queued_jobs_(max_queued_jobs) {}

  // Returns the id of the job that this key created. Throws if the key came with another request, or the
  // queue is full. add() repeats these checks, but this lets a caller fail before it spends time on the
  // model.
  std::optional<std::string> check_submission(const std::optional<Idempotency>& idempotency,
                                              bool may_make_room) const;
  // This and add_batch() first cancel the jobs that the request supersedes.
  std::string add(const NewJob& job);
  // A batch adds all of its jobs, or none.
  std::optional<std::string> check_batch(const std::optional<Idempotency>& idempotency) const;
  std::string add_batch(const NewBatch& batch, const BatchRequest& request);
  // Cancels a queued job at once, and flags a running job so that its machine stops it.
  void request_cancel(const std::string& id);
  void set_queue_state(QueueState state);

 private:
  Database& database_;
  std::int64_t max_queued_jobs_;
};

}  // namespace aneprof
