#pragma once

#include <memory>

#include "core/engines/loaded_model.hpp"

namespace aneprof::ane {

// Loads a single program, or every program of a chain.
std::unique_ptr<LoadedModel> load_kernels(const LaunchRequest& request);

}  // namespace aneprof::ane
