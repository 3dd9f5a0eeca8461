#pragma once

#include <optional>
#include <span>

namespace aneprof {

// Holds the medians of the first and second halves of a launch's samples.
struct Drift {
  double early_ms = 0;
  double late_ms = 0;
};

// Returns the drift if a launch's samples, in the order taken, moved to another level beyond mere scatter.
std::optional<Drift> find_drift(std::span<const double> samples);

}  // namespace aneprof
