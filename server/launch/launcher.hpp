#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

#include "core/protocol/launch.hpp"

namespace aneprof {

// Reports a launch that gave no result. Its failure holds the evidence, such as the end of stderr.
class LaunchError : public Error {
 public:
  explicit LaunchError(Failure failure) : Error(failure), failure_(std::move(failure)) {}
  const Failure& failure() const { return failure_; }
  // Returns the detail and the end of stderr as one string, for places that can hold only text.
  std::string detail_with_stderr() const;

 private:
  Failure failure_;
};

// Holds what a worker leaves besides its answer.
struct WorkerExit {
  int process_id = 0;
  // Maps each of the control's `console_signs` that the worker printed to its line, from the sign onwards.
  std::map<std::string, std::string> signs;
};

struct LaunchControl {
  double timeout_s = 0;
  // A timeout's message tells the user to raise this setting.
  std::string_view timeout_setting = "`launch_timeout_s` (--launch-timeout-s)";
  std::function<void(Stage)> on_stage;
  // This is called many times a second. If it throws an Error, the launch ends with that error.
  std::function<void()> check_still_wanted;
  // These phrases are sought in all of the worker's output as it arrives, since only the end is kept.
  std::vector<std::string> console_signs;
  // This is called once the worker is gone, however it ended.
  std::function<void(const WorkerExit&)> on_end;
};

// Controls a `turns` launch whose worker is loaded, warm and idle. Its methods throw LaunchError, and its
// destructor kills the worker.
class InterleavedLaunch {
 public:
  InterleavedLaunch() = default;
  InterleavedLaunch(const InterleavedLaunch&) = delete;
  InterleavedLaunch& operator=(const InterleavedLaunch&) = delete;
  virtual ~InterleavedLaunch() = default;

  // Returns once the worker has timed a block and is idle again.
  virtual void take_turn() = 0;
  // Call this after `blocks_in_a_launch` turns.
  virtual LaunchResult finish() = 0;
};

// The daemon starts every worker through this interface. Tests substitute a scripted launcher.
class Launcher {
 public:
  Launcher() = default;
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  virtual ~Launcher() = default;

  // Throws LaunchError. The worker is gone by the time this returns or throws.
  virtual LaunchResult launch(const LaunchRequest& request, const LaunchControl& control) const = 0;
  // Starts a worker that keeps running after it has answered. Destroying the returned handle kills it.
  virtual std::shared_ptr<void> launch_companion(const LaunchRequest& request,
                                                 const LaunchControl& control) const = 0;
  // The control's timeout applies to each wait separately, so the other side's turns do not count.
  virtual std::unique_ptr<InterleavedLaunch> launch_interleaved(const LaunchRequest& request,
                                                                LaunchControl control) const = 0;
};

}  // namespace aneprof
