#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace aneprof {

struct LevelShift {
  // Of the first value at the new level.
  std::size_t index = 0;
  double before = 0;
  double after = 0;
};

// For positive values with noise and lone spikes. A level must last for three values.
std::vector<LevelShift> find_level_shifts(std::span<const double> values);

// For values without noise: each that differs from the one before it by over a hundredth.
std::vector<LevelShift> find_exact_shifts(std::span<const double> values);

}  // namespace aneprof
