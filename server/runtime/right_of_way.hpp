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
  // Lives as long as one timed loop.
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

  // Between pieces of work. It waits for the loop to end, but a loop that keeps work waiting for 2 s loses
  // its right of way, and counts as disturbed. Throws if the daemon is stopping.
  void give_way();
  // The same, once a transfer has proved to be more than a moment's work.
  void give_way_after(std::int64_t bytes_done);
  // However long the loop takes.
  void wait_for_the_loop();
  // Gives way, and then lets work begin that cannot stop part-way. While the handle lives for more than a
  // moment, any loop counts as disturbed.
  std::shared_ptr<void> occupy();

  // It grows with each piece of heavy work.
  std::uint64_t work_count();

 private:
  using Clock = std::chrono::steady_clock;

  // With the mutex held.
  bool has_long_occupation() const;

  const Shutdown& shutdown_;
  std::mutex mutex_;
  std::condition_variable loop_ended_;
  // The two sides of a pair share one loop.
  int claims_ = 0;
  std::uint64_t loops_ended_ = 0;
  std::optional<Clock::time_point> wait_ends_;
  std::multiset<Clock::time_point> occupied_since_;
  std::uint64_t work_count_ = 0;
  bool is_disturbed_ = false;
};

}  // namespace aneprof
