#include "server/queue/job_queue.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "server/jobs/job_kinds.hpp"
#include "server/queue/batch_admission.hpp"

namespace aneprof {

std::string JobQueue::submit(const JobRequest& request, const std::optional<Idempotency>& idempotency) {
  if (const std::optional<std::string> earlier =
          writer_.check_submission(idempotency, request.supersede.has_value()))
    return *earlier;

  tools_.notice_changes();
  NewJob job = admit(request, admission_);
  job.idempotency = idempotency;
  std::string id = writer_.add(job);
  tell_of_submission(request.supersede.has_value());
  return id;
}

std::string JobQueue::submit_batch(const BatchRequest& request,
                                   const std::optional<Idempotency>& idempotency) {
  if (const std::optional<std::string> earlier = writer_.check_batch(idempotency)) return *earlier;

  tools_.notice_changes();
  NewBatch batch = admit_batch(request, admission_);
  batch.idempotency = idempotency;
  std::string id = writer_.add_batch(batch, request);
  tell_of_submission(request.supersede || std::ranges::any_of(request.jobs, [](const JobRequest& job) {
                       return job.supersede.has_value();
                     }));
  return id;
}

void JobQueue::cancel(const std::string& id) {
  writer_.request_cancel(id);
  news_.tell_of_cancel();
  // A concurrent claim may have skipped the jobs that the cancellation was moving up the queue.
  news_.tell_of_work();
}

void JobQueue::set_state(QueueState state) {
  writer_.set_queue_state(state);
  spdlog::info("The queue is {}", name_of(state));
  news_.tell_of_work();
}

void JobQueue::tell_of_submission(bool may_supersede) {
  if (may_supersede) news_.tell_of_cancel();
  news_.tell_of_work();
}

}  // namespace aneprof
