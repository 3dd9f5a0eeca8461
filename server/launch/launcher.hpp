#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

#include "core/protocol/launch.hpp"

namespace aneprof {

// A launch that gave no result, with the evidence.
class LaunchError : public Error {
 public:
  explicit LaunchError(Failure failure) : Error(failure), failure_(std::move(failure)) {}
  const Failure& failure() const { return failure_; }
  // For places that have room only for text.
  std::string detail_with_stderr() const;

 private:
  Failure failure_;
};

// What a worker leaves besides its answer.
struct WorkerExit {
  int process_id = 0;
  // For each of the control's `console_signs` that the worker printed, the rest of that line from the sign
  // on.
  std::map<std::string, std::string> signs;
};

struct LaunchControl {
  double timeout_s = 0;
  // The setting that a timeout's message tells the user to raise.
  std::string_view timeout_setting = "`launch_timeout_s`";
  std::function<void(Stage)> on_stage;
  // Called many times a second. Throwing an Error ends the launch for that reason.
  std::function<void()> check_still_wanted;
  // Words to look for in all that the worker prints, since only the end of that is kept.
  std::vector<std::string> console_signs;
  // Called once the worker is gone, however it ended.
  std::function<void(const WorkerExit&)> on_end;
};

// A `turns` launch that is loaded, warm and idle. Its calls throw LaunchError, and it is killed when it goes.
class InterleavedLaunch {
 public:
  InterleavedLaunch() = default;
  InterleavedLaunch(const InterleavedLaunch&) = delete;
  InterleavedLaunch& operator=(const InterleavedLaunch&) = delete;
  virtual ~InterleavedLaunch() = default;

  // Returns once it has timed a block and is idle again.
  virtual void take_turn() = 0;
  // After blocks_in_a_launch turns.
  virtual LaunchResult finish() = 0;
};

// The daemon's only way to a worker. Tests put a scripted one in its place.
class Launcher {
 public:
  Launcher() = default;
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  virtual ~Launcher() = default;

  // Throws LaunchError. Either way, the worker is gone by then.
  virtual LaunchResult launch(const LaunchRequest& request, const LaunchControl& control) const = 0;
  // For a worker that stays after it has answered. It is killed when the returned handle goes.
  virtual std::shared_ptr<void> launch_companion(const LaunchRequest& request,
                                                 const LaunchControl& control) const = 0;
  // The control's time limit holds for each wait, so the other side's turns do not count.
  virtual std::unique_ptr<InterleavedLaunch> launch_interleaved(const LaunchRequest& request,
                                                                LaunchControl control) const = 0;
};

}  // namespace aneprof
