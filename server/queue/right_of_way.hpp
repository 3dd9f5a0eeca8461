#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>

#include "server/queue/shutdown.hpp"

namespace aneprof {

// Makes the daemon's own heavy work wait while a worker times its predictions.
class RightOfWay {
 public:
  // Lives as long as one timed loop.
  class Claim {
   public:
    explicit Claim(RightOfWay& road);
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim();

    bool was_disturbed() const;

   private:
    RightOfWay& road_;
  };

  explicit RightOfWay(const Shutdown& shutdown) : shutdown_(shutdown) {}

  // Between pieces of work. It waits for the loop to end, but a loop that keeps work waiting for 2 s loses
  // its right of way, and counts as disturbed. Throws if the daemon is stopping.
  void give_way();
  // The same, once a transfer has proved to be more than a moment's work.
  void give_way_after(std::int64_t bytes_done);
  // However long the loop takes.
  void wait_for_the_loop();
  // For work that is under way and cannot stop.
  void note_disturbance();

 private:
  const Shutdown& shutdown_;
  std::mutex mutex_;
  std::condition_variable loop_ended_;
  // The two sides of a pair share one loop.
  int claims_ = 0;
  std::uint64_t loops_ended_ = 0;
  std::optional<std::chrono::steady_clock::time_point> patience_ends_;
  bool is_disturbed_ = false;
};

}  // namespace aneprof
