#include "core/measure/accuracy.hpp"

#include <algorithm>
#include <cmath>

namespace aneprof {

OutputAccuracy compare_with_reference(const std::string& name, const Tensor& actual,
                                      const Tensor& reference) {
  const std::vector<double> values = actual.numbers();
  const std::vector<double> expected = reference.numbers();
  OutputAccuracy accuracy{
      .name = name,
      .nan_count = std::ranges::count_if(values, [](double value) { return std::isnan(value); }),
      .infinity_count = std::ranges::count_if(values, [](double value) { return std::isinf(value); })};
  if (values.size() != expected.size()) return accuracy;
  double signal = 0;
  double noise = 0;
  double largest_error = 0;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (std::isinf(expected[index]) && values[index] == expected[index]) continue;
    const double error = std::abs(values[index] - expected[index]);
    signal += expected[index] * expected[index];
    noise += error * error;
    largest_error = std::max(largest_error, error);
  }
  if (!std::isfinite(noise)) return accuracy;
  accuracy.max_abs_error = largest_error;
  accuracy.exact = noise == 0;
  if (noise > 0 && signal > 0) accuracy.snr_db = 10 * std::log10(signal / noise);
  return accuracy;
}

}  // namespace aneprof
