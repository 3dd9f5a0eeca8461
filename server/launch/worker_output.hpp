#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/protocol/launch.hpp"

namespace aneprof {

// The end of a stream of any length.
class Tail {
 public:
  explicit Tail(std::vector<std::string> sought_signs) : sought_signs_(std::move(sought_signs)) {}

  void add(std::string_view bytes);
  const std::string& text() const { return text_; }
  // The latest line of each sign that was sought, from anywhere in the stream.
  const std::map<std::string, std::string>& signs() const { return signs_; }

 private:
  std::vector<std::string> sought_signs_;
  std::string text_;
  std::map<std::string, std::string> signs_;
};

// Reads the lines of a worker's own descriptor. Throws Error(worker_garbled) for anything but messages.
class WorkerMessages {
 public:
  WorkerMessages(LaunchKind kind, std::function<void(Stage)> on_stage)
      : kind_(kind), on_stage_(std::move(on_stage)) {}

  void add(std::string_view bytes);

  Stage stage() const { return stage_; }
  // Whether it has said that it waits for its turn, since this was last asked.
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
