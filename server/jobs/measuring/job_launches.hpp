#pragma once

#include <functional>
#include <memory>

#include "core/documents/job.hpp"
#include "core/system/stopwatch.hpp"
#include "server/engines/engine_hosts.hpp"
#include "server/launch/abandoned_loads.hpp"

namespace aneprof {

struct JobControl {
  std::function<void(const Progress&)> on_progress;
  std::function<bool()> is_canceled;
};

// Says which launch of its kind this is, for a job's progress.
struct LaunchNumber {
  int number = 1;
  int count = 1;
};

// Holds the dependencies that the launches of every job share.
struct LaunchContext {
  const Launcher& launcher;
  const EngineHosts& engines;
  const AbandonedLoads& abandoned_loads;
  double max_cooldown_s = 0;
  // A Mac may go to sleep, and has a system compiler that outlives its workers.
  bool is_on_a_mac = false;
};

// Runs one job's launches. It reports their progress, enforces the job's timeout, and adds a warning to the
// measurement for whatever makes a launch doubtful.
class JobLaunches {
 public:
  JobLaunches(const Job& job, const LaunchContext& context, const JobControl& control);

  // Throws LaunchError.
  LaunchResult launch(LaunchRequest request, LaunchKind kind, Measurement& measurement,
                      LaunchNumber which = {});
  // The measurement must outlive the returned launch. Pass that launch's failures to note_failure().
  std::unique_ptr<InterleavedLaunch> launch_interleaved(LaunchRequest request, Measurement& measurement,
                                                        LaunchNumber which);
  void note_failure(const Failure& failure);
  // Waits for a quiet machine, for at most the rest of the job's `cooldown_s`. Throws LaunchError.
  void cool_down(Measurement& measurement);

  // Warns if the system's compiler may still be busy with a load that was cut off.
  void check_for_an_abandoned_load(Measurement& measurement) const;

  // Returns the failure that ended the job, such as a cancellation. Nothing more is launched after that.
  const std::optional<Failure>& stop() const { return stop_; }

 private:
  LaunchControl control_for(const LaunchRequest& request, Measurement& measurement, LaunchNumber which) const;
  LaunchResult launch_watching_the_compiler(const LaunchRequest& request, LaunchControl control);
  CacheWatch& cache_of(const std::string& engine);
  void check_still_wanted() const;
  void keep_mac_awake();

  const Job& job_;
  const LaunchContext& context_;
  const JobControl& control_;
  // The key is the engine's name.
  std::map<std::string, std::unique_ptr<CacheWatch>> cache_watches_;
  Stopwatch running_;
  double cooled_s_ = 0;
  std::optional<Failure> stop_;
  std::shared_ptr<void> keeping_awake_;
};

}  // namespace aneprof
