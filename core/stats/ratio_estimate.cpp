#include "core/stats/ratio_estimate.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace aneprof {
namespace {

struct LogMean {
  double value = 0;
  double variance = 0;
  double freedom = 0;
};

LogMean log_mean_of(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  LogMean mean{.freedom = count - 1};
  for (const double value : values) {
    mean.value += std::log(value) / count;
  }
  for (const double value : values) {
    mean.variance += std::pow(std::log(value) - mean.value, 2) / (count * mean.freedom);
  }
  // The lower bound prevents a division by zero when launches agree exactly, as memory figures can.
  mean.variance = std::max(mean.variance, 1e-24);
  return mean;
}

}  // namespace

std::optional<RatioEstimate> RatioEstimate::of_pairs(std::span<const double> ratios) {
  if (ratios.size() < 2) return std::nullopt;
  const LogMean mean = log_mean_of(ratios);
  return RatioEstimate(mean.value, std::sqrt(mean.variance), mean.freedom);
}

// Uses Welch's t-test.
std::optional<RatioEstimate> RatioEstimate::of_groups(std::span<const double> base,
                                                      std::span<const double> candidate) {
  if (base.size() < 2 || candidate.size() < 2) return std::nullopt;
  const LogMean before = log_mean_of(base);
  const LogMean after = log_mean_of(candidate);
  const double variance = before.variance + after.variance;
  const auto share = [&](const LogMean& side) {
    return std::pow(side.variance / variance, 2) / side.freedom;
  };
  return RatioEstimate(after.value - before.value, std::sqrt(variance), 1 / (share(before) + share(after)));
}

double RatioEstimate::ratio() const {
  return std::exp(log_ratio_);
}

std::vector<double> RatioEstimate::ci95() const {
  const double margin = errors_within(0.975);
  return {std::exp(log_ratio_ - margin), std::exp(log_ratio_ + margin)};
}

double RatioEstimate::p_value() const {
  return 2 * boost::math::cdf(boost::math::students_t(freedom_), -std::abs(log_ratio_) / standard_error_);
}

double RatioEstimate::detectable_percent(double level) const {
  // The cap keeps the result finite, because JSON has no infinity.
  constexpr double largest_log = 20;
  return 100 * std::expm1(std::min(errors_within(1 - (level / 2)) + errors_within(0.8), largest_log));
}

double RatioEstimate::errors_within(double probability) const {
  return boost::math::quantile(boost::math::students_t(freedom_), probability) * standard_error_;
}

std::vector<double> holm_adjusted(std::span<const double> p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) { return p_values[index]; });
  std::vector<double> adjusted(p_values.size());
  double highest = 0;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    highest =
        std::max(highest, std::min(1.0, p_values[order[rank]] * static_cast<double>(order.size() - rank)));
    adjusted[order[rank]] = highest;
  }
  return adjusted;
}

}  // namespace aneprof
