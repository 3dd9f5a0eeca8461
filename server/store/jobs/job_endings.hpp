#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/documents/history/job_outcome.hpp"
#include "server/store/sql/connection.hpp"

namespace aneprof {

Failure cancellation();

// These functions take a job out of the queue or off a machine. The caller must have locked the job's row.
void end_job(Connection& connection, const std::string& id, JobState state, std::optional<Failure> error,
             Timestamp time = Timestamp::now());
void end_with(Connection& connection, const std::string& id, const JobOutcome& outcome, Timestamp time);
// The job keeps its place in the queue. The row needs the columns `id` and `cancel_requested`.
void requeue_unless_canceled(Connection& connection, const Row& job);
// Requeues or ends jobs that are marked running while nothing runs them. The rows also need `interruptions`.
void settle_interrupted(Connection& connection, const std::vector<Row>& jobs);

}  // namespace aneprof
