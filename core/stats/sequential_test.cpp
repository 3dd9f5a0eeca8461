#include "core/stats/sequential_test.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace aneprof {
namespace {

struct Look {
  int pairs;
  double level_share;
};

// The shares add up to 1. Most goes to the tenth pair, so that a test that runs that far loses little power.
constexpr auto looks = std::to_array<Look>({{3, 0.04},
                                            {4, 0.08},
                                            {5, 0.04},
                                            {7, 0.04},
                                            {usual_pairs, 0.7},
                                            {15, 0.025},
                                            {20, 0.025},
                                            {30, 0.02},
                                            {50, 0.02},
                                            {100, 0.01}});

bool is_clear(const Comparison& one, int pairs) {
  // With the usual floor of 2%, an early stop rules out a slowdown of 5%.
  constexpr double points_over_the_floor_for_an_early_stop = 3;
  const auto percent = [](double ratio) { return (ratio - 1) * 100; };
  const double floor = one.floor_percent;
  const double rise = percent(one.ratio.value_or(1));
  const double lowest = one.ci95.value().front();
  const double highest = one.ci95.value().back();
  const bool is_early = pairs < usual_pairs;
  switch (one.verdict) {
    case Verdict::regressed: return !is_early || percent(lowest) > floor;
    case Verdict::improved: return !is_early || percent(1 / highest) > floor;
    case Verdict::unchanged: return true;
    case Verdict::inconclusive: break;
  }
  if (is_early)
    return std::abs(rise) <= floor && percent(highest) < floor + points_over_the_floor_for_an_early_stop;
  return rise <= floor && percent(highest) < floor + tolerated_points_over_the_floor;
}

}  // namespace

std::vector<MetricEvidence> measure_until_clear(const Sampler& sample, const JobRequest& request, int tests,
                                                const CanAfford& can_afford) {
  if (request.pairs) return sample(*request.pairs);
  JobRequest strict = request;
  strict.family_size = request.family_size.value_or(1) * tests;
  std::vector<MetricEvidence> evidence;
  for (const Look& look : looks) {
    if (look.pairs > usual_pairs && !can_afford(look.pairs)) break;
    evidence = sample(look.pairs);
    const bool has_gates = std::ranges::any_of(evidence, [&](const MetricEvidence& one) {
      return one.estimate && has_gate(request, name_of(one.metric));
    });
    bool are_all_clear = true;
    for (MetricEvidence& one : evidence) {
      one.level_share = look.level_share;
      if (!one.estimate) continue;
      const Comparison judged = judge_evidence({one}, strict).front();
      // Without gates, the first metric is what the user is waiting for.
      const bool matters = has_gates ? judged.gated : &one == &evidence.front();
      if (matters && !is_clear(judged, look.pairs)) are_all_clear = false;
    }
    if (are_all_clear) break;
  }
  return evidence;
}

// The first pairs have already passed the test, so these may be looked at as often as is useful.
void confirm_with_fresh_pairs(const std::vector<Comparison*>& regressions, const Sampler& sample,
                              const JobRequest& request, int most_pairs) {
  for (int pairs = request.pairs.value_or(looks.front().pairs);; ++pairs) {
    const std::vector<MetricEvidence> fresh = sample(pairs);
    bool is_done = true;
    for (Comparison* regression : regressions) {
      const auto again = std::ranges::find(fresh, regression->metric, &MetricEvidence::metric);
      regression->verdict = Verdict::inconclusive;
      if (again == fresh.end() || !again->estimate) continue;
      confirm(*regression, *again->estimate);
      is_done = is_done && regression->verdict == Verdict::regressed;
    }
    if (is_done || request.pairs || pairs >= most_pairs) return;
  }
}

}  // namespace aneprof
