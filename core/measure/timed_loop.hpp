#pragma once

#include <functional>
#include <vector>

#include "core/engines/loaded_model.hpp"

namespace aneprof {

// Warms up until both the job's warm-up count and its warm-up time have passed. Then returns the duration of
// each timed prediction, in milliseconds.
std::vector<double> time_predictions(LoadedModel& model, const JobRequest& job);

struct Blocks {
  std::vector<double> samples;
  std::vector<double> medians;
};

// Times predictions in blocks_in_a_launch blocks. Calls `wait_for_turn` before each and after the last.
Blocks time_blocks(LoadedModel& model, const JobRequest& job, const std::function<void()>& wait_for_turn);

}  // namespace aneprof
