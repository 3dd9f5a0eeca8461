#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/documents/batch.hpp"
#include "core/documents/job.hpp"
#include "core/documents/lab/queries.hpp"
#include "core/documents/lab/queue_status.hpp"
#include "server/store/jobs/job_events.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

// Holds a job's state and its new events, read from one snapshot.
struct JobNews {
  JobState state = JobState::queued;
  std::optional<std::int64_t> queue_position;
  std::optional<Timestamp> estimated_start;
  Omittable<std::string> waiting_for;
  std::vector<NumberedEvent> events;
};

// A method that takes an id throws not_found if the id is unknown.
class JobReader {
 public:
  explicit JobReader(Database& database) : database_(database) {}

  // Where `view` leaves a field unset, the job's own request decides whether ops and samples are included.
  Job get(const std::string& id, const JobViewQuery& view = {}) const;
  JobState state_of(const std::string& id) const;
  JobNews news_of(const std::string& id, std::int64_t last_seen_event) const;
  JobList list(const JobListQuery& query) const;
  QueueStatus queue() const;
  Batch get_batch(const std::string& id) const;
  std::vector<std::string> unfinished_jobs_of(const std::string& batch_id) const;

 private:
  Database& database_;
};

// Converts a row of the jobs table. The result and the position in the queue are left unset.
Job to_job(const Row& row);
Row find_job_row(Connection& connection, const std::string& id);

}  // namespace aneprof
