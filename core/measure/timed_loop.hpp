#pragma once

#include <vector>

#include "core/engines/engine.hpp"
#include "core/system/stopwatch.hpp"

namespace aneprof {

double time_one_prediction(LoadedModel& model);

// Warms up until both the job's count and its time have passed, then returns each timed prediction's
// milliseconds.
std::vector<double> time_predictions(LoadedModel& model, const JobRequest& job);

}  // namespace aneprof
