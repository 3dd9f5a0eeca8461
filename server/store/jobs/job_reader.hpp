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

// A job's state and its new events, as of one moment.
struct JobNews {
  JobState state = JobState::queued;
  std::optional<std::int64_t> queue_position;
  std::optional<Timestamp> estimated_start;
  Omittable<std::string> waiting_for;
  std::vector<NumberedEvent> events;
};

// Whatever takes an id throws not_found for an unknown one.
class JobReader {
 public:
  explicit JobReader(Database& database) : database_(database) {}

  // Where `view` is silent, the job's own request decides whether ops and samples are included.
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

// A row of the jobs table, without the result and the place in the queue.
Job to_job(const Row& row);
Row find_job_row(Connection& connection, const std::string& id);

}  // namespace aneprof
