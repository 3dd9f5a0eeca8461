#include <fmt/format.h>

#include "server/api/routes/handlers.hpp"
#include "server/store/sql/outages.hpp"

namespace aneprof {
namespace {

// JSON text has no line break, so it is always one `data` line.
std::string to_event_text(const JobEvent& event, std::optional<std::int64_t> id) {
  return fmt::format("{}event: {}\ndata: {}\n\n", id ? fmt::format("id: {}\n", *id) : "", name_of(event.type),
                     to_json_text(event));
}

// Produces one client's event stream, and remembers what that client has been sent.
class Follower {
 public:
  Follower(std::string job_id, std::int64_t last_event, const JobReader& jobs,
           std::optional<std::chrono::milliseconds> poll_interval)
      : job_id_(std::move(job_id)), last_event_(last_event), jobs_(&jobs), poll_interval_(poll_interval) {}

  EventBatch operator()() try {
    const JobNews news = jobs_->news_of(job_id_, last_event_);
    EventBatch batch{.is_last = has_ended(news.state)};
    if (poll_interval_ && news.state == JobState::running) batch.look_again_after = *poll_interval_;
    for (const auto& [number, event] : news.events) {
      batch.text += to_event_text(event, number);
      last_event_ = number;
    }
    // A database crash can lose stage events that were already sent. The final event then reuses one of their
    // numbers and would be skipped, so it is sent here.
    if (batch.is_last && news.events.empty()) {
      if (const std::vector<NumberedEvent> all = jobs_->news_of(job_id_, 0).events; !all.empty())
        batch.text += to_event_text(all.back().event, all.back().number);
    }
    if (news.queue_position &&
        (news.queue_position != last_position_ || news.waiting_for != last_waiting_for_)) {
      JobEvent moved{.type = EventType::position,
                     .time = Timestamp::now(),
                     .state = news.state,
                     .queue_position = *news.queue_position,
                     .waiting_for = news.waiting_for};
      if (news.estimated_start) moved.estimated_start = *news.estimated_start;
      batch.text += to_event_text(moved, std::nullopt);
    }
    last_position_ = news.queue_position;
    last_waiting_for_ = news.waiting_for;
    return batch;
  } catch (const Error& error) {
    if (!is_outage(error)) throw;
    return {.look_again_after = std::chrono::seconds(1)};
  }

 private:
  std::string job_id_;
  std::int64_t last_event_;
  std::optional<std::int64_t> last_position_;
  Omittable<std::string> last_waiting_for_;
  const JobReader* jobs_;
  std::optional<std::chrono::milliseconds> poll_interval_;
};

}  // namespace

Reply follow_job(const Call& call, const Limits& limits, const Lab& lab, const JobReader& jobs,
                 Watchers& watchers) {
  const std::string& id = call.path_parameter;
  const std::int64_t last_event = std::stoll(call.request.header("last-event-id").value_or("0"));
  // A browser reconnects whenever a stream ends, until it gets a 204.
  const JobNews news = jobs.news_of(id, last_event);
  if (has_ended(news.state) && news.events.empty()) return Response{.status = Status::no_content};
  return EventStream{.watch = [id, &watchers, place = watchers.take_subscription(limits.max_subscribers)](
                                  std::function<void()> wake) { return watchers.watch(id, std::move(wake)); },
                     .next = Follower(id, last_event, jobs, lab.stage_poll_interval())};
}

}  // namespace aneprof
