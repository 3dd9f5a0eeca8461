#include "core/stats/summary.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace aneprof {
namespace {

// A percentile with fewer samples than this above it is little different from the maximum.
constexpr std::size_t min_samples_above_percentile = 10;

std::optional<double> supported_percentile(std::span<const double> samples, std::size_t percent) {
  if (samples.size() * (100 - percent) < min_samples_above_percentile * 100) return std::nullopt;
  return quantile(samples, static_cast<double>(percent) / 100);
}

std::optional<double> standard_deviation(std::span<const double> samples, double mean) {
  if (samples.size() < 2) return std::nullopt;
  double squares = 0;
  for (const double sample : samples) {
    squares += (sample - mean) * (sample - mean);
  }
  return std::sqrt(squares / static_cast<double>(samples.size() - 1));
}

}  // namespace

double quantile(std::span<const double> values, double fraction) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted.at(below), sorted.at(above), position - static_cast<double>(below));
}

double median(std::span<const double> values) {
  return quantile(values, 0.5);
}

PredictStatistics summarise_predictions(const std::vector<std::vector<double>>& launches) {
  std::vector<double> medians;
  std::vector<double> samples;
  for (const std::vector<double>& launch : launches) {
    medians.push_back(median(launch));
    samples.insert(samples.end(), launch.begin(), launch.end());
  }
  const double mean =
      std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
  return {.median_ms = median(medians),
          .mean_ms = mean,
          .min_ms = std::ranges::min(samples),
          .max_ms = std::ranges::max(samples),
          .std_ms = standard_deviation(samples, mean),
          .p90_ms = supported_percentile(samples, 90),
          .p95_ms = supported_percentile(samples, 95),
          .p99_ms = supported_percentile(samples, 99),
          .launches = static_cast<int>(launches.size()),
          .samples = static_cast<std::int64_t>(samples.size())};
}

}  // namespace aneprof
