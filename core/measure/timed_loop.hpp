#pragma once

#include <functional>
#include <vector>

#include "core/engines/loaded_model.hpp"

namespace aneprof {

// Warms up until both the job's count and its time have passed, then returns each timed prediction's
// milliseconds.
std::vector<double> time_predictions(LoadedModel& model, const JobRequest& job);

struct Blocks {
  std::vector<double> samples;
  std::vector<double> medians;
};

// The same in blocks_in_a_launch blocks. `wait_for_turn` comes before each, and once more after the last.
Blocks time_blocks(LoadedModel& model, const JobRequest& job, const std::function<void()>& wait_for_turn);

}  // namespace aneprof
