#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "server/runtime/shutdown.hpp"
#include "server/runtime/watchers.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

// Carries word of changes to the runners and the waiting requests of every daemon. Whoever is woken looks in
// the store.
class QueueNews {
 public:
  QueueNews(Database& database, Watchers& watchers, Shutdown& shutdown);

  // There may be a job to start.
  void tell_of_work();
  void tell_of_cancel();
  // A job has started or ended, which moves the others.
  void tell_of_movement();
  // These three are for this daemon alone.
  void tell_of_progress(const std::string& job_id);
  // In case word was lost.
  void assume_anything();
  void tell_of_shutdown();

  std::uint64_t work_count() const { return work_count_; }
  std::uint64_t cancel_count() const { return cancel_count_; }
  // Both also end when the daemon stops.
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
  // Last, so that it ends before the rest goes.
  std::shared_ptr<void> listening_;
};

}  // namespace aneprof
