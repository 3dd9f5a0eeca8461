#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace aneprof {

// Wakes the requests that wait on a job. A wake-up carries no data, so a woken request reads the store.
class Watchers {
 public:
  // `wake` must return at once. It is not called after the returned handle is gone.
  std::shared_ptr<void> watch(const std::string& job_id, std::function<void()> wake);

  void wake(const std::string& job_id);
  // Call this when the queue moves, which changes every waiting job's position.
  void wake_all();

  // Reserves a slot for an event stream for as long as the handle lives. Throws if no slot is free.
  std::shared_ptr<void> take_subscription(int max_subscribers);

 private:
  std::mutex mutex_;
  int subscribers_ = 0;
  std::multimap<std::string, std::function<void()>> by_job_;
};

}  // namespace aneprof
