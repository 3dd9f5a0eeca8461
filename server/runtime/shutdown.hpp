#pragma once

#include <atomic>

#include "core/values/error.hpp"

namespace aneprof {

// Tells long work on every thread that the daemon is stopping.
class Shutdown {
 public:
  void request() { requested_ = true; }
  bool is_requested() const { return requested_; }

  void throw_if_requested() const {
    if (requested_)
      throw Error(ErrorCode::shutting_down, "The daemon is stopping. Try again once it is back.");
  }

 private:
  std::atomic<bool> requested_ = false;
};

}  // namespace aneprof
