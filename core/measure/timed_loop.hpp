#pragma once

#include <chrono>
#include <vector>

#include "core/engines/engine.hpp"

namespace aneprof {

class Stopwatch {
 public:
  double milliseconds() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
  }
  double seconds() const { return milliseconds() / 1000; }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

double time_one_prediction(LoadedModel& model);

// Warms up until both the job's count and its time have passed, then returns each timed prediction's
// milliseconds.
std::vector<double> time_predictions(LoadedModel& model, const JobRequest& job);

}  // namespace aneprof
