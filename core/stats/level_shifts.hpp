#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace aneprof {

struct LevelShift {
  // This is the index of the first value at the new level.
  std::size_t index = 0;
  double before = 0;
  double after = 0;
  // A slow drift runs from `index` to this index. A shift that happens at once has none.
  std::optional<std::size_t> last_index;
};

// Finds shifts in positive values that have noise and lone spikes. A level must last for three values. A
// slow drift counts as one shift.
std::vector<LevelShift> find_level_shifts(std::span<const double> values);

// Finds shifts in noiseless values. A value that differs from the previous value by over 1% is a shift,
// and smaller changes that add up are a slow drift.
std::vector<LevelShift> find_exact_shifts(std::span<const double> values);

}  // namespace aneprof
