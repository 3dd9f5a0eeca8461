#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/documents/job.hpp"
#include "core/documents/lab/queue_status.hpp"
#include "server/store/sql/connection.hpp"

namespace aneprof {

// Jobs run in order of their rounds, and within a round in order of submission. A lane, which is one
// submitter at one priority, has at most one job in each round, so lanes alternate however long each is.

// Part of the transaction that has just inserted the job.
void give_round(Connection& connection, const std::string& job_id, const JobRequest& request,
                const std::optional<std::string>& batch_id, const std::string& route);
// The jobs behind them in their lanes move up. The rows are as they were before they were canceled.
void pass_on_rounds(Connection& connection, std::span<const Row> canceled);
// Part of the transactions that claim a job and that end it well.
void note_round_begun(Connection& connection, const Row& job);
void note_running_time(Connection& connection, const std::string& machine, double seconds);
// Before machines are removed.
void keep_latest_round(Connection& connection);

QueueState queue_state(Connection& connection);
QueueStatus queue_status(Connection& connection);

// Sets the position, and the estimated start or what it waits for, of each job that is queued. `rows` are
// those of `jobs`.
void place_in_queue(Connection& connection, std::span<const Row> rows, std::span<Job> jobs);

}  // namespace aneprof
