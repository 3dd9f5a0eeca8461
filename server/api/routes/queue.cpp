#include "server/api/requests/prefer.hpp"
#include "server/api/requests/waiting.hpp"
#include "server/api/routes/handlers.hpp"

namespace aneprof {
namespace {

// Given a timeout, waits until no job is running or about to start.
Reply status_once_still(const std::optional<std::chrono::seconds>& timeout, const JobReader& jobs,
                        Watchers& watchers) {
  if (!timeout) return json_response(Status::ok, jobs.queue());
  const auto watch = [&watchers](std::function<void()> wake) { return watchers.watch("", std::move(wake)); };
  const auto answer = [&jobs](bool last_call) -> std::optional<Response> {
    const QueueStatus status = jobs.queue();
    if (!last_call && !status.is_still()) return std::nullopt;
    return json_response(Status::ok, status);
  };
  return surviving_outages({.watch = watch, .timeout = *timeout, .answer = answer});
}

Reply change_queue(QueueState state, const Call& call, const JobReader& jobs, JobQueue& queue,
                   Watchers& watchers) {
  const auto timeout = preferred_wait(call.request.header("prefer").value_or(""));
  queue.set_state(state);
  return status_once_still(timeout, jobs, watchers);
}

}  // namespace

Reply get_queue(const Call& call, const JobReader& jobs, Watchers& watchers) {
  return status_once_still(preferred_wait(call.request.header("prefer").value_or("")), jobs, watchers);
}

Reply pause_queue(const Call& call, const JobReader& jobs, JobQueue& queue, Watchers& watchers) {
  return change_queue(QueueState::paused, call, jobs, queue, watchers);
}

Reply resume_queue(const Call& call, const JobReader& jobs, JobQueue& queue, Watchers& watchers) {
  return change_queue(QueueState::open, call, jobs, queue, watchers);
}

Reply drain_queue(const Call& call, const JobReader& jobs, JobQueue& queue, Watchers& watchers) {
  return change_queue(QueueState::draining, call, jobs, queue, watchers);
}

}  // namespace aneprof
