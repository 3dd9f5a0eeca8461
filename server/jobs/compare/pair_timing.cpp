#include "server/jobs/compare/pair_timing.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <memory>
#include <utility>

#include "core/stats/summary.hpp"
#include "server/jobs/measuring/measurement_summary.hpp"

namespace aneprof {
namespace {

// Neighbouring blocks ran under the same conditions, so their ratio cancels the machine's drift.
double ratio_of(const LaunchResult& base, const LaunchResult& candidate) {
  if (base.block_medians_ms.empty())
    return candidate.record.value().median_ms.value() / base.record.value().median_ms.value();
  std::vector<double> ratios;
  std::ranges::transform(candidate.block_medians_ms, base.block_medians_ms, std::back_inserter(ratios),
                         std::divides());
  return median(ratios);
}

}  // namespace

void PairTimer::time(std::array<PairSide, 2>& sides, std::vector<double>& ratios, int pairs,
                     bool interleave) try {
  while (std::ssize(ratios) < pairs) {
    // Each side goes first once in every two pairs, so the order is balanced wherever the test stops.
    const std::size_t first = latest_first_ = ratios.size() % 2 == 0 ? chance_() % 2 : 1 - latest_first_;
    const LaunchNumber which{.number = static_cast<int>(ratios.size()) + 1,
                             .count = std::max(pairs, planned_pairs_)};
    std::array<LaunchResult, 2> results;
    if (interleave) {
      results = take_turns(sides, first, which);
    } else {
      for (const std::size_t side : {first, 1 - first}) {
        latest_side_ = side;
        results[side] =
            launches_.launch(sides[side].request, LaunchKind::warm, sides[side].measurement, which);
      }
    }
    ratios.push_back(ratio_of(results[0], results[1]));
    add_warm_launch(sides[0].measurement, std::move(results[0]));
    add_warm_launch(sides[1].measurement, std::move(results[1]));
  }
} catch (const LaunchError& error) {
  launches_.note_failure(error.failure());
  throw;
}

std::vector<std::size_t> PairTimer::balanced_order(int count) {
  std::vector<std::size_t> order(count);
  std::ranges::generate(order, [next = chance_() % 2]() mutable { return next++ % 2; });
  std::ranges::shuffle(order, chance_);
  return order;
}

std::array<LaunchResult, 2> PairTimer::take_turns(std::array<PairSide, 2>& sides, std::size_t first,
                                                  LaunchNumber which) {
  const auto in_order = [this](std::size_t leader, const auto& act) {
    for (const std::size_t side : {leader, 1 - leader}) {
      act(latest_side_ = side);
    }
  };
  std::array<std::unique_ptr<InterleavedLaunch>, 2> launches;
  in_order(first, [&](std::size_t side) {
    launches[side] = launches_.launch_interleaved(sides[side].request, sides[side].measurement, which);
  });
  for (const std::size_t leader : balanced_order(blocks_in_a_launch)) {
    in_order(leader, [&](std::size_t side) { launches[side]->take_turn(); });
  }
  std::array<LaunchResult, 2> results;
  in_order(first, [&](std::size_t side) { results[side] = launches[side]->finish(); });
  return results;
}

}  // namespace aneprof
