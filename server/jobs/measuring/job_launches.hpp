#pragma once

#include <functional>
#include <memory>

#include "core/documents/job.hpp"
#include "core/system/stopwatch.hpp"
#include "server/engines/coreml/cache_watch.hpp"
#include "server/jobs/facilities.hpp"

namespace aneprof {

struct JobControl {
  std::function<void(const Progress&)> on_progress;
  std::function<bool()> is_canceled;
};

// Which of how many launches of its kind.
struct Turn {
  int number = 1;
  int count = 1;
};

// Runs one job's launches: it tells their progress, holds them to the job's time, and notes on the
// measurement whatever makes one doubtful.
class JobLaunches {
 public:
  JobLaunches(const Job& job, const Facilities& facilities, const JobControl& control);

  // Throws LaunchError.
  LaunchResult launch(LaunchRequest request, LaunchKind kind, Measurement& measurement, Turn turn = {});
  // The measurement must outlive it. Pass what its calls throw to note_failure().
  std::unique_ptr<Contender> launch_contender(LaunchRequest request, Measurement& measurement, Turn turn);
  void note_failure(const Failure& failure);
  // Waits for a quiet machine, for what is left of the job's `cooldown_s`. Throws LaunchError.
  void cool_down(Measurement& measurement);

  // Why nothing more will be launched, once that is so.
  const std::optional<Failure>& stop() const { return stop_; }

 private:
  LaunchControl control_for(const LaunchRequest& request, Measurement& measurement, Turn turn) const;
  LaunchResult launch_watching_the_compiler(const LaunchRequest& request, LaunchControl control);
  void check_still_wanted() const;
  void keep_mac_awake();

  const Job& job_;
  const Facilities& facilities_;
  const JobControl& control_;
  CacheWatch cache_;
  Stopwatch running_;
  double cooled_s_ = 0;
  std::optional<Failure> stop_;
  std::shared_ptr<void> keeping_awake_;
};

}  // namespace aneprof
