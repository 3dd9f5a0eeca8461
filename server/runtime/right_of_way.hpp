#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "server/runtime/shutdown.hpp"

namespace aneprof {

// Makes the daemon's own heavy work wait while a worker times its predictions.
class RightOfWay {
 public:
  // A Claim is held for the duration of one timed loop of predictions.
  class Claim {
   public:
    explicit Claim(RightOfWay& right_of_way);
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim();

    bool was_disturbed() const;

   private:
    RightOfWay& right_of_way_;
  };

  explicit RightOfWay(const Shutdown& shutdown) : shutdown_(shutdown) {}

  // Call this between pieces of work. It waits for the timed loop to end, but a loop that keeps work waiting
  // for 2 s stops blocking it, and counts as disturbed. Throws if the daemon is stopping.
  void give_way();
  // Calls give_way() once `bytes_done` shows that the work is more than a few milliseconds long.
  void give_way_after(std::int64_t bytes_done);
  // Waits for the timed loop to end, with no timeout.
  void wait_for_the_loop();
  // Calls give_way(), and returns a handle to hold during work that cannot pause. Once the handle has lived
  // for more than a moment, any loop that overlaps it counts as disturbed.
  std::shared_ptr<void> occupy();

  // Returns a counter that grows with each piece of heavy work.
  std::uint64_t work_count();

 private:
  using Clock = std::chrono::steady_clock;

  // The caller must hold `mutex_`.
  bool has_long_occupation() const;

  const Shutdown& shutdown_;
  std::mutex mutex_;
  std::condition_variable loop_ended_;
  // This is a count because the two workers of a paired comparison share one loop.
  int claims_ = 0;
  std::uint64_t loops_ended_ = 0;
  std::optional<Clock::time_point> wait_ends_;
  std::multiset<Clock::time_point> occupied_since_;
  std::uint64_t work_count_ = 0;
  bool is_disturbed_ = false;
};

}  // namespace aneprof
