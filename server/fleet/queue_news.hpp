#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "server/runtime/shutdown.hpp"
#include "server/runtime/watchers.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

// Notifies the job runners and the waiting requests of every daemon that the queue has changed. A thread that
// is woken reads the store to learn what changed.
class QueueNews {
 public:
  QueueNews(Database& database, Watchers& watchers, Shutdown& shutdown);

  // Announces that there may be a job to start.
  void tell_of_work();
  void tell_of_cancel();
  // Announces that a job has started or ended, which moves the other jobs in the queue.
  void tell_of_movement();
  // The next three functions notify only this daemon.
  void tell_of_progress(const std::string& job_id);
  // Acts as if every kind of notification had arrived, in case one was lost.
  void assume_anything();
  void tell_of_shutdown();

  std::uint64_t work_count() const { return work_count_; }
  std::uint64_t cancel_count() const { return cancel_count_; }
  // Both waits also end when the daemon stops.
  void wait_for_work_after(std::uint64_t count);
  void pause(std::chrono::duration<double> time);

 private:
  void tell(const std::string& topic);
  void hear(const std::optional<std::string>& topic);

  Database& database_;
  Watchers& watchers_;
  Shutdown& shutdown_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<std::uint64_t> work_count_ = 0;
  std::atomic<std::uint64_t> cancel_count_ = 0;
  // This member is last, so that the listener stops before the other members are destroyed.
  std::shared_ptr<void> listening_;
};

}  // namespace aneprof
