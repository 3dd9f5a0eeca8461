#pragma once

#include "core/engines/loaded_model.hpp"
#include "core/protocol/launch.hpp"

namespace aneprof {

// Predicts on each of the request's samples in order, so that a model's state carries over. Saves the outputs
// if the request has a folder for them, and scores them if it has expected ones.
LaunchResult run_samples(LoadedModel& model, const LaunchRequest& request);

// Throws Error(invalid_input) unless each real sample suits the model.
void check_samples(const LaunchRequest& request);

}  // namespace aneprof
