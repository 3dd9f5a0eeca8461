#pragma once

#include <array>
#include <memory>

#include "core/stats/sequential_test.hpp"
#include "server/jobs/compare/compare_plan.hpp"
#include "server/jobs/compare/pair_timing.hpp"

namespace aneprof {

// Times the cold loads of a comparison, each from a new path and with empty caches. Its methods throw
// LaunchError, and the constructor's arguments must outlive it.
class ColdLoads {
 public:
  ColdLoads(const Job& job, const ComparePlan& plan, const JobRun& run) : job_(job), plan_(plan), run_(run) {}

  // Loads one side once. Sets the measurement's cold compile time, and returns it.
  double load(std::size_t side, Measurement& measurement, LaunchNumber which = {});

  // Loads both sides in pairs, and keeps the median of each in its measurement.
  Sampler sampler(std::array<PairSide, 2>& sides);

 private:
  const Job& job_;
  const ComparePlan& plan_;
  const JobRun& run_;
  std::array<std::unique_ptr<ModelUnderTest>, 2> models_;
};

}  // namespace aneprof
