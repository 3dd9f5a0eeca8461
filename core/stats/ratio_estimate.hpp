#pragma once

#include <optional>
#include <span>
#include <vector>

namespace aneprof {

// The ratio of candidate to base, with Student's t on its logarithm. The launch is the unit.
class RatioEstimate {
 public:
  // Nothing for fewer than two pairs, or two launches a side. All values must be positive.
  static std::optional<RatioEstimate> of_pairs(std::span<const double> ratios);
  static std::optional<RatioEstimate> of_groups(std::span<const double> base,
                                                std::span<const double> candidate);

  double ratio() const;
  std::vector<double> ci95() const;
  // Two-sided, against a ratio of 1.
  double p_value() const;
  // The least rise that a test at this level would find four times in five.
  double detectable_percent(double level) const;

 private:
  RatioEstimate(double log_ratio, double standard_error, double freedom)
      : log_ratio_(log_ratio), standard_error_(standard_error), freedom_(freedom) {}

  double errors_within(double probability) const;

  double log_ratio_;
  double standard_error_;
  double freedom_;
};

// Holm's correction: each can be held against the level that one test alone would have.
std::vector<double> holm_adjusted(std::span<const double> p_values);

}  // namespace aneprof
