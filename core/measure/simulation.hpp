#pragma once

#include <functional>
#include <memory>

#include "core/engines/loaded_model.hpp"
#include "core/measure/inputs.hpp"
#include "core/protocol/launch.hpp"

namespace aneprof {

// Lets a caller run a rewritten model on its original's samples, and see what it gives.
struct SimulationHooks {
  // The samples are made for this request, if it is set.
  const LaunchRequest* sample_source = nullptr;
  // This may put other models before and after the one that is loaded, for a launch of the given kind.
  std::function<std::unique_ptr<LoadedModel>(std::unique_ptr<LoadedModel>, LaunchKind)> surround;
  // This is called after each of the usual samples, and not after the hard cases.
  std::function<void(std::size_t index, const Sample&, LoadedModel& wide, LoadedModel& rounded)> observe;
};

// Runs an ML Program on several inputs, in float32 and with its float16 values rounded, to find wrong
// numbers.
LaunchResult simulate_numbers(const LaunchRequest& request, const SimulationHooks& hooks = {});

}  // namespace aneprof
