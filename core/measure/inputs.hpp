#pragma once

#include <vector>

#include "core/engines/engine.hpp"

namespace aneprof {

struct Inputs {
  InputValues values;
  std::vector<InputSummary> summaries;
  std::vector<Warning> warnings;
};

// The same seed gives the same values in every launch and on every platform.
Inputs make_inputs(const LaunchRequest& request, const Engine& engine);

// Holds one of the sets of inputs on which outputs are compared. For a stateful model it is one step.
struct Sample {
  InputValues values;
  bool is_padded = false;
  // This says why the request's partner cannot get the same inputs, if it cannot.
  std::optional<std::string> obstacle;
};

// Returns how many samples the request has: its real ones, or else a few that are made up.
std::size_t count_samples(const LaunchRequest& request);

// Of the made-up samples, the first has the values that are timed, and the last two have padded masks.
Sample make_sample(const LaunchRequest& request, std::size_t index);

// A decoder's first tokens see only padding if that is on the left. Silence is all zeros in each random
// input.
enum class HardCase : std::uint8_t { padded_left, silence };

// Returns nullopt if the model has no input that the case would change.
std::optional<Sample> make_hard_sample(const LaunchRequest& request, HardCase hard_case);

}  // namespace aneprof
