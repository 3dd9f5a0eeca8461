#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

#include "core/protocol/launch.hpp"
#include "server/runtime/metrics.hpp"
#include "server/runtime/right_of_way.hpp"
#include "server/runtime/shutdown.hpp"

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
struct Aftermath {
  int process_id = 0;
  // The words with which Core ML said that compiling for the Neural Engine failed.
  std::optional<std::string> ane_failure;
  // Any other fault that its runtime printed.
  std::optional<std::string> complaint;
};

struct LaunchControl {
  double timeout_s = 0;
  // What sets it, for the message.
  std::string_view timeout_setting = "`launch_timeout_s`";
  std::function<void(Stage)> on_stage;
  // Called many times a second. Throwing an Error ends the launch for that reason.
  std::function<void()> check_still_wanted;
  // Called once the worker is gone, however it ended.
  std::function<void(const Aftermath&)> on_end;
};

// A `turns` launch that is loaded, warm and idle. Its calls throw LaunchError, and it is killed when it goes.
class Contender {
 public:
  Contender() = default;
  Contender(const Contender&) = delete;
  Contender& operator=(const Contender&) = delete;
  virtual ~Contender() = default;

  // Returns once it has timed a block and is idle again.
  virtual void take_turn() = 0;
  // After blocks_in_a_launch turns.
  virtual LaunchResult finish() = 0;
};

// What all launches have in common.
struct WorkerSetting {
  std::filesystem::path program;
  std::filesystem::path scratch;
  std::int64_t max_memory_bytes = 0;
  RightOfWay& right_of_way;
  Metrics& metrics;
};

// Runs one worker process for each request.
class Launcher {
 public:
  Launcher(WorkerSetting setting, const Shutdown& shutdown)
      : setting_(std::move(setting)), shutdown_(shutdown) {}

  // Throws LaunchError. Either way, the worker's whole process group has been killed by then.
  LaunchResult launch(const LaunchRequest& request, const LaunchControl& control) const;
  // For a worker that stays after it has answered. It is killed when the returned handle goes.
  std::shared_ptr<void> launch_companion(const LaunchRequest& request, const LaunchControl& control) const;

  // The control's time limit holds for each wait, so the other side's turns do not count.
  std::unique_ptr<Contender> launch_contender(const LaunchRequest& request, LaunchControl control) const;

 private:
  std::function<void()> checks_for(const LaunchControl& control) const;

  WorkerSetting setting_;
  const Shutdown& shutdown_;
};

}  // namespace aneprof
