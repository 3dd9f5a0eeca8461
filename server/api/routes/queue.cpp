#include "server/api/requests/prefer.hpp"
#include "server/api/requests/waiting.hpp"
#include "server/api/routes/handlers.hpp"

namespace aneprof {
namespace {

// Waits, if asked, until nothing runs and nothing is about to.
Reply status_once_still(const std::optional<std::chrono::seconds>& patience, Services& services) {
  if (!patience) return json_response(Status::ok, services.jobs.queue());
  const auto watch = [&services](std::function<void()> wake) {
    return services.watchers.watch("", std::move(wake));
  };
  const auto answer = [&services](bool last_call) -> std::optional<Response> {
    const QueueStatus status = services.jobs.queue();
    if (!last_call && !status.is_still()) return std::nullopt;
    return json_response(Status::ok, status);
  };
  return patiently({.watch = watch, .patience = *patience, .answer = answer});
}

Reply change_queue(QueueState state, const Call& call, Services& services) {
  const auto patience = preferred_wait(call.request.header("prefer").value_or(""));
  services.queue.set_state(state);
  return status_once_still(patience, services);
}

}  // namespace

Reply get_queue(const Call& call, Services& services) {
  return status_once_still(preferred_wait(call.request.header("prefer").value_or("")), services);
}

Reply pause_queue(const Call& call, Services& services) {
  return change_queue(QueueState::paused, call, services);
}

Reply resume_queue(const Call& call, Services& services) {
  return change_queue(QueueState::open, call, services);
}

Reply drain_queue(const Call& call, Services& services) {
  return change_queue(QueueState::draining, call, services);
}

}  // namespace aneprof
