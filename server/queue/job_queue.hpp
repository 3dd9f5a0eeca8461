#pragma once

#include <optional>
#include <string>

#include "server/fleet/queue_news.hpp"
#include "server/fleet/tool_watch.hpp"
#include "server/jobs/admission/admission.hpp"
#include "server/store/jobs/job_writer.hpp"

namespace aneprof {

// Provides the operations that clients perform on the queue.
class JobQueue {
 public:
  JobQueue(Database& database, const AdmissionContext& admission, ToolWatch& tools, QueueNews& news)
      : writer_(database, admission.limits.max_queued_jobs),
        admission_(admission),
        tools_(tools),
        news_(news) {}

  // Returns the job's id once the job and its model are on disk.
  std::string submit(const JobRequest& request, const std::optional<Idempotency>& idempotency);
  std::string submit_batch(const BatchRequest& request, const std::optional<Idempotency>& idempotency);

  // A running job ends shortly after this returns.
  void cancel(const std::string& id);
  void set_state(QueueState state);

 private:
  void tell_of_submission(bool may_supersede);

  JobWriter writer_;
  const AdmissionContext& admission_;
  ToolWatch& tools_;
  QueueNews& news_;
};

}  // namespace aneprof
