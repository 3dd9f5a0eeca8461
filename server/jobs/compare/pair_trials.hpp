#pragma once

#include <memory>

#include "core/stats/sequential_test.hpp"
#include "server/jobs/compare/pair_timing.hpp"

namespace aneprof {

// Gathers the evidence of one comparison, each part for as long as its verdict needs, and judges it together.
class PairTrials {
 public:
  // Makes a sampler that adds its launches to those sides.
  using MakeSampler = std::function<Sampler(std::array<PairSide, 2>&)>;

  // The job will run at most `trials` trials, which give at most `tests` p-values.
  PairTrials(const JobRequest& request, int trials, int tests);

  double budget_s() const { return budget_s_; }

  // Throws LaunchError. What `make_sampler` refers to must last until judge() has returned.
  void run(std::array<PairSide, 2>& sides, MakeSampler make_sampler);

  // Forgets the latest trials, so that `count` are left.
  void keep_first(std::size_t count) { trials_.resize(count); }
  std::size_t count() const { return trials_.size(); }

  // Judges the trials and the evidence of the whole model. Each regression is then measured again, with fresh
  // pairs that are not added to any measurement. A failure of those becomes a warning.
  std::vector<Comparison> judge(
      const std::function<std::vector<MetricEvidence>(ComputeUnits)>& of_the_whole_model,
      std::vector<std::string>& warnings);

 private:
  struct Trial {
    std::array<PairSide, 2> fresh_sides;
    MakeSampler make_sampler;
    std::vector<MetricEvidence> evidence;
    int pairs = 0;
  };

  const JobRequest& request_;
  int tests_;
  double budget_s_;
  std::vector<Trial> trials_;
};

}  // namespace aneprof
