#pragma once

#include "server/launch/false_starts.hpp"
#include "server/launch/launcher.hpp"
#include "server/runtime/metrics.hpp"
#include "server/runtime/right_of_way.hpp"

namespace aneprof {

// Holds the configuration that all launches share.
struct WorkerSetting {
  std::filesystem::path program;
  std::filesystem::path scratch;
  std::int64_t max_memory_bytes = 0;
  RightOfWay& right_of_way;
  Metrics& metrics;
  FalseStarts& false_starts;
};

// Runs one worker process for each request, in a process group that it kills however the launch ends.
class ProcessLauncher final : public Launcher {
 public:
  ProcessLauncher(WorkerSetting setting, const Shutdown& shutdown)
      : setting_(std::move(setting)), shutdown_(shutdown) {}

  LaunchResult launch(const LaunchRequest& request, const LaunchControl& control) const override;
  std::shared_ptr<void> launch_companion(const LaunchRequest& request,
                                         const LaunchControl& control) const override;
  std::unique_ptr<InterleavedLaunch> launch_interleaved(const LaunchRequest& request,
                                                        LaunchControl control) const override;

 private:
  std::function<void()> checks_for(const LaunchControl& control) const;

  WorkerSetting setting_;
  const Shutdown& shutdown_;
};

}  // namespace aneprof
