#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/protocol/launch.hpp"

namespace aneprof {

// Keeps the last bytes of a stream of any length.
class Tail {
 public:
  explicit Tail(std::vector<std::string> sought_signs) : sought_signs_(std::move(sought_signs)) {}

  void add(std::string_view bytes);
  const std::string& text() const { return text_; }
  // Returns the latest line of each sought sign, even if that line is no longer in the tail.
  const std::map<std::string, std::string>& signs() const { return signs_; }

 private:
  std::vector<std::string> sought_signs_;
  std::string text_;
  std::map<std::string, std::string> signs_;
};

// Parses the lines on a worker's message descriptor. Throws Error(worker_garbled) for an invalid line.
class WorkerMessages {
 public:
  WorkerMessages(LaunchKind kind, std::function<void(Stage)> on_stage)
      : kind_(kind), on_stage_(std::move(on_stage)) {}

  void add(std::string_view bytes);

  Stage stage() const { return stage_; }
  // Returns whether the worker has said, since the last call, that it is waiting for its turn.
  bool take_readiness() { return std::exchange(is_ready_, false); }
  bool has_answer() const { return result_ || failure_; }
  std::optional<LaunchResult>& result() { return result_; }
  const std::optional<Failure>& failure() const { return failure_; }

 private:
  void take_line();

  LaunchKind kind_;
  std::function<void(Stage)> on_stage_;
  std::string line_;
  int stages_seen_ = 0;
  bool is_ready_ = false;
  Stage stage_ = Stage::start;
  std::optional<LaunchResult> result_;
  std::optional<Failure> failure_;
};

}  // namespace aneprof
