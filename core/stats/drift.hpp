#pragma once

#include <optional>
#include <span>

namespace aneprof {

// The medians of a launch's first and second half.
struct Drift {
  double early_ms = 0;
  double late_ms = 0;
};

// Whether a launch's samples, in the order taken, moved to another level rather than just scattered.
std::optional<Drift> find_drift(std::span<const double> samples);

}  // namespace aneprof
