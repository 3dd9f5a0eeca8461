#include "core/stats/ramp_fit.hpp"

#include <algorithm>

namespace aneprof {

SeriesSums::SeriesSums(std::span<const double> values) : offset_(values.empty() ? 0 : values.front()) {
  for (double x = 0; const double value : values) {
    const double y = value - offset_;
    y_.push_back(y_.back() + y);
    xy_.push_back(xy_.back() + (x++ * y));
    yy_.push_back(yy_.back() + (y * y));
  }
}

SeriesSums::Moments SeriesSums::moments_of(std::size_t first, std::size_t stop) const {
  const auto count = static_cast<double>(stop - first);
  const double sum = y_[stop] - y_[first];
  const double middle = static_cast<double>(first + stop - 1) / 2;
  return {.xx = count * ((count * count) - 1) / 12,
          .xy = xy_[stop] - xy_[first] - (middle * sum),
          .yy = yy_[stop] - yy_[first] - (sum * sum / count)};
}

double SeriesSums::squared_error_of_a_level(std::size_t first, std::size_t stop) const {
  return moments_of(first, stop).yy;
}

double SeriesSums::gain_of_a_step(std::size_t first, std::size_t cut, std::size_t stop) const {
  const auto error_of_a_line = [](const Moments& sums) { return sums.yy - (sums.xy * sums.xy / sums.xx); };
  const Moments left = moments_of(first, cut);
  const Moments right = moments_of(cut, stop);
  return error_of_a_line(moments_of(first, stop)) -
         error_of_a_line({.xx = left.xx + right.xx, .xy = left.xy + right.xy, .yy = left.yy + right.yy});
}

// Regresses the values on u, which is 0 up to `start`, rises evenly to 1 at `end`, and then stays there.
SeriesSums::Ramp SeriesSums::fit_ramp(std::size_t first, std::size_t stop, std::size_t start,
                                      std::size_t end) const {
  const auto count = static_cast<double>(stop - first);
  const auto length = static_cast<double>(end - start);
  const auto at_the_top = static_cast<double>(stop - end);
  const double sum = y_[stop] - y_[first];
  const double u = ((length - 1) / 2) + at_the_top;
  const double uu = ((length - 1) * ((2 * length) - 1) / (6 * length)) + at_the_top - (u * u / count);
  const double on_the_slope = xy_[end] - xy_[start] - (static_cast<double>(start) * (y_[end] - y_[start]));
  const double uy = (on_the_slope / length) + y_[stop] - y_[end] - (u * sum / count);
  const double height = uy / uu;
  const double before = offset_ + ((sum - (height * u)) / count);
  return {.start = start,
          .end = end,
          .before = before,
          .after = before + height,
          .squared_error = squared_error_of_a_level(first, stop) - (height * uy)};
}

// Searches a coarse grid of ends, and then ever finer ones around the best so far.
SeriesSums::Ramp SeriesSums::best_ramp(std::size_t first, std::size_t stop) const {
  constexpr std::size_t grid = 8;
  Ramp best = fit_ramp(first, stop, first, stop - 1);
  for (std::size_t step = std::max<std::size_t>((stop - first) / grid, 1), reach = stop - first; reach > 0;
       reach = step > 1 ? 2 * step : 0, step = std::max<std::size_t>(step / 2, 1)) {
    const Ramp centre = best;
    const auto lowest = [&](std::size_t index) { return index - std::min(reach, index - first); };
    for (std::size_t start = lowest(centre.start); start <= centre.start + reach; start += step) {
      for (std::size_t end = std::max(lowest(centre.end), start + 1); end <= centre.end + reach && end < stop;
           end += step) {
        if (const Ramp ramp = fit_ramp(first, stop, start, end); ramp.squared_error < best.squared_error)
          best = ramp;
      }
    }
  }
  return best;
}

}  // namespace aneprof
