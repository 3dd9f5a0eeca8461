#pragma once

#include <functional>

#include "core/documents/launch.hpp"

namespace aneprof {

using StageListener = std::function<void(Stage)>;

// Does all of one worker process's work, announcing each stage before it begins and outside its timing.
LaunchResult perform_launch(const LaunchRequest& request, const StageListener& announce);

}  // namespace aneprof
