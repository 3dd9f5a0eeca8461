#pragma once

#include <array>
#include <random>
#include <vector>

#include "server/jobs/measuring/job_launches.hpp"

namespace aneprof {

constexpr std::size_t base_side = 0;
constexpr std::size_t candidate_side = 1;

// A side is the base or the candidate, with one compute-unit setting.
struct PairSide {
  LaunchRequest request;
  // Each timed launch is added to this measurement.
  Measurement measurement;
};

// Times pairs of fresh processes, base and candidate, in a balanced order that follows the seed.
class PairTimer {
 public:
  // A job's progress counts towards `planned_pairs`.
  PairTimer(JobLaunches& launches, std::int64_t seed, int planned_pairs)
      : launches_(launches), chance_(seed), planned_pairs_(planned_pairs) {}

  // Times further pairs until `ratios`, which gets each pair's ratio of predict times, has `pairs` entries.
  // Throws LaunchError.
  void time(std::array<PairSide, 2>& sides, std::vector<double>& ratios, int pairs, bool interleave);
  // Returns the index of the side that ran last. After a LaunchError, that is the side that failed.
  std::size_t latest_side() const { return latest_side_; }

 private:
  // Returns the index of the side that goes first in each of `count` rounds.
  std::vector<std::size_t> balanced_order(int count);
  std::array<LaunchResult, 2> take_turns(std::array<PairSide, 2>& sides, std::size_t first,
                                         LaunchNumber which);

  JobLaunches& launches_;
  std::mt19937_64 chance_;
  int planned_pairs_;
  std::size_t latest_side_ = 0;
  std::size_t latest_first_ = 0;
};

}  // namespace aneprof
