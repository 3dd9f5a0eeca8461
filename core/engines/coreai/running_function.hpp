#pragma once

#include <memory>

#include "core/engines/loaded_model.hpp"

namespace aneprof::coreai {

std::unique_ptr<LoadedModel> load_function(const LaunchRequest& request);

// Loads the model afresh with the runtime's profiler and debug records, and predicts a few times.
Plan plan_function(const LaunchRequest& request, InputValues inputs);

}  // namespace aneprof::coreai
