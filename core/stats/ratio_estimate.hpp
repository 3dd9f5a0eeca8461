#pragma once

#include <optional>
#include <span>
#include <vector>

namespace aneprof {

// Estimates the ratio of candidate to base, with Student's t on its logarithm. A launch is one observation.
class RatioEstimate {
 public:
  // These return nullopt for fewer than two pairs, or two launches a side. All values must be positive.
  static std::optional<RatioEstimate> of_pairs(std::span<const double> ratios);
  static std::optional<RatioEstimate> of_groups(std::span<const double> base,
                                                std::span<const double> candidate);

  double ratio() const;
  std::vector<double> ci95() const;
  // Returns the two-sided p-value against a ratio of 1.
  double p_value() const;
  // Returns the smallest rise that a test at this significance level would detect with 80% power.
  double detectable_percent(double level) const;

 private:
  RatioEstimate(double log_ratio, double standard_error, double freedom)
      : log_ratio_(log_ratio), standard_error_(standard_error), freedom_(freedom) {}

  double errors_within(double probability) const;

  double log_ratio_;
  double standard_error_;
  double freedom_;
};

// Applies Holm's correction, so that each p-value can be compared with a single test's significance level.
std::vector<double> holm_adjusted(std::span<const double> p_values);

}  // namespace aneprof
