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

// Runs inside the transaction that has just inserted the job.
void give_round(Connection& connection, const std::string& job_id, const JobRequest& request,
                const std::optional<std::string>& batch_id, const std::string& route);
// Moves up the jobs behind the canceled ones in their lanes. The rows must date from before the cancellation.
void pass_on_rounds(Connection& connection, std::span<const Row> canceled);
// The first runs inside the transaction that claims a job, and the second when a job succeeds.
void note_round_begun(Connection& connection, const Row& job);
void note_running_time(Connection& connection, const std::string& machine, double seconds);
// Saves the machines' latest round in the `queue` table. Call it before machines are removed.
void keep_latest_round(Connection& connection);

QueueState queue_state(Connection& connection);
QueueStatus queue_status(Connection& connection);

// Sets each queued job's position, and its estimated start or what it waits for. `rows` holds the row of each
// of `jobs`, in the same order.
void place_in_queue(Connection& connection, std::span<const Row> rows, std::span<Job> jobs);

}  // namespace aneprof
