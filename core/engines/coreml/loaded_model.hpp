#pragma once

#include <memory>

#include "core/engines/engine.hpp"

namespace aneprof::coreml {

std::unique_ptr<LoadedModel> load_for_prediction(const LaunchRequest& request);

}  // namespace aneprof::coreml
