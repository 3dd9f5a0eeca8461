#include "core/stats/drift.hpp"

#include <algorithm>
#include <span>

#include "core/stats/summary.hpp"

namespace aneprof {
namespace {

// Each half needs five samples, because the quartiles of fewer mean nothing.
constexpr std::size_t min_samples = 10;
constexpr double min_ratio = 1.1;

}  // namespace

std::optional<Drift> find_drift(std::span<const double> samples) {
  if (samples.size() < min_samples) return std::nullopt;
  const auto early = samples.first(samples.size() / 2);
  const auto late = samples.last(samples.size() / 2);
  const Drift drift{.early_ms = median(early), .late_ms = median(late)};

  const bool large =
      std::max(drift.early_ms, drift.late_ms) > min_ratio * std::min(drift.early_ms, drift.late_ms);
  const bool apart =
      quantile(early, 0.75) < quantile(late, 0.25) || quantile(late, 0.75) < quantile(early, 0.25);
  if (large && apart) return drift;
  return std::nullopt;
}

}  // namespace aneprof
