#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/documents/history/job_outcome.hpp"
#include "server/store/sql/connection.hpp"

namespace aneprof {

Failure cancellation();

// The ways in which a job leaves the queue or a machine. The caller has locked its row.
void end_job(Connection& connection, const std::string& id, JobState state, std::optional<Failure> error,
             Timestamp time = Timestamp::now());
void end_with(Connection& connection, const std::string& id, const JobOutcome& outcome, Timestamp time);
// It keeps its place. The row needs `id` and `cancel_requested`.
void requeue_unless_canceled(Connection& connection, const Row& job);
// For jobs that are marked as running while nothing runs them. The rows need `interruptions` too.
void settle_interrupted(Connection& connection, const std::vector<Row>& jobs);

}  // namespace aneprof
