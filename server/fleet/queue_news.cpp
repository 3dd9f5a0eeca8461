#include "server/fleet/queue_news.hpp"

namespace aneprof {
namespace {

constexpr const char* work_topic = "work";
constexpr const char* cancel_topic = "cancel";
constexpr const char* movement_topic = "movement";

}  // namespace

QueueNews::QueueNews(Database& database, Watchers& watchers, Shutdown& shutdown)
    : database_(database),
      watchers_(watchers),
      shutdown_(shutdown),
      listening_(database.listen([this](const std::optional<std::string>& topic) { hear(topic); })) {}

void QueueNews::tell_of_work() {
  tell(work_topic);
}

void QueueNews::tell_of_cancel() {
  tell(cancel_topic);
}

void QueueNews::tell_of_movement() {
  tell(movement_topic);
}

void QueueNews::tell_of_progress(const std::string& job_id) {
  watchers_.wake(job_id);
}

void QueueNews::assume_anything() {
  hear(std::nullopt);
}

void QueueNews::tell_of_shutdown() {
  const std::scoped_lock lock(mutex_);
  shutdown_.request();
  changed_.notify_all();
}

void QueueNews::wait_for_work_after(std::uint64_t count) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return work_count_ != count || shutdown_.is_requested(); });
}

void QueueNews::pause(std::chrono::duration<double> time) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, time, [this] { return shutdown_.is_requested(); });
}

void QueueNews::tell(const std::string& topic) {
  database_.announce(topic);
  hear(topic);
}

void QueueNews::hear(const std::optional<std::string>& topic) {
  if (!topic || topic == cancel_topic) ++cancel_count_;
  if (!topic || topic == work_topic) {
    const std::scoped_lock lock(mutex_);
    ++work_count_;
    changed_.notify_all();
  }
  watchers_.wake_all();
}

}  // namespace aneprof
