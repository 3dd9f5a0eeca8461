#pragma once

#include <functional>

#include "core/protocol/launch.hpp"

namespace aneprof {

using StageListener = std::function<void(Stage)>;
using ResultListener = std::function<void(const LaunchResult&)>;

// Does all of one worker process's work, announcing each stage before it begins and outside its timing.
void perform_launch(const LaunchRequest& request, const StageListener& announce,
                    const ResultListener& deliver, const std::function<void()>& wait_for_turn);

}  // namespace aneprof
