#pragma once

#include <memory>

#include "core/engines/loaded_model.hpp"

namespace aneprof::ane {

// One program, or a chain's.
std::unique_ptr<LoadedModel> load_kernels(const LaunchRequest& request);

}  // namespace aneprof::ane
