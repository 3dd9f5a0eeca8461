#pragma once

#include <span>
#include <vector>

namespace aneprof {

// Fits lines to any stretch of a series in constant time, by least squares.
class SeriesSums {
 public:
  explicit SeriesSums(std::span<const double> values);

  // A ramp is level up to the index `start`, then straight up to the index `end`, and level after that.
  struct Ramp {
    std::size_t start = 0;
    std::size_t end = 0;
    double before = 0;
    double after = 0;
    double squared_error = 0;
  };

  // A stretch runs from `first` up to, but not including, `stop`. A ramp needs two values.
  double squared_error_of_a_level(std::size_t first, std::size_t stop) const;
  Ramp best_ramp(std::size_t first, std::size_t stop) const;

  // Returns how much a step at `cut` lowers the squared error of a straight line through the stretch.
  double gain_of_a_step(std::size_t first, std::size_t cut, std::size_t stop) const;

 private:
  // These are sums of products about the means, where x is the index and y the value.
  struct Moments {
    double xx = 0;
    double xy = 0;
    double yy = 0;
  };

  Moments moments_of(std::size_t first, std::size_t stop) const;
  Ramp fit_ramp(std::size_t first, std::size_t stop, std::size_t start, std::size_t end) const;

  // Each holds the sum up to, but not including, its index.
  std::vector<double> y_{0};
  std::vector<double> xy_{0};
  std::vector<double> yy_{0};
  // This is subtracted from every value, so that the sums keep their precision.
  double offset_ = 0;
};

}  // namespace aneprof
