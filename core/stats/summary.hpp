#pragma once

#include <span>
#include <vector>

#include "core/documents/result.hpp"

namespace aneprof {

// Interpolates between neighbours, as NumPy does. `values` must not be empty.
double quantile(std::span<const double> values, double fraction);
double median(std::span<const double> values);

// Takes each launch's samples. The median is that of the launches' medians; the rest pool the samples.
PredictStatistics summarise_predictions(const std::vector<std::vector<double>>& launches);

}  // namespace aneprof
