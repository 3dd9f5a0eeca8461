#include "core/stats/slow_drifts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "core/stats/summary.hpp"

namespace aneprof {
namespace {

// Its methods take places in `bounds`, which holds the start of the series, each cut, and the end.
class DriftFinder {
 public:
  DriftFinder(std::span<const double> logs, double noise, const std::vector<std::size_t>& bounds)
      : logs_(logs), sums_(logs), variance_(noise * noise), bounds_(bounds) {}

  bool rises_at(std::size_t place) const {
    const auto [first, cut, stop] = window_around(place);
    return median(logs_.subspan(cut, stop - cut)) > median(logs_.subspan(first, cut - first));
  }

  // Returns whether the values jump at the cut by more than any slope around it explains.
  bool is_sharp(std::size_t place) const {
    // The cut was placed where noise made it look most like a step, so this asks for five standard errors.
    constexpr double least_gain = 25;
    const auto [first, cut, stop] = window_around(place);
    return sums_.gain_of_a_step(first, cut, stop) > least_gain * variance_;
  }

  // Returns a ramp that explains the stretch better than the steps at its cuts do.
  std::optional<SeriesSums::Ramp> drift_between(std::size_t first, std::size_t last) const {
    // These are in units of the noise's variance. Each step has two free numbers, and a ramp has three.
    constexpr double worth_of_a_step = 6;
    constexpr double worth_of_a_ramp = 12;
    constexpr double least_gain_without_steps = 100;
    if (bounds_[last] - bounds_[first] <= shortest_slow_drift) return std::nullopt;
    double error_of_steps = 0;
    for (std::size_t place = first; place < last; ++place) {
      error_of_steps += sums_.squared_error_of_a_level(bounds_[place], bounds_[place + 1]);
    }
    const auto steps = static_cast<double>(last - first - 1);
    const double least_gain =
        (steps > 0 ? worth_of_a_ramp - (steps * worth_of_a_step) : least_gain_without_steps) * variance_;
    if (error_of_steps <= least_gain) return std::nullopt;
    const SeriesSums::Ramp ramp = sums_.best_ramp(bounds_[first], bounds_[last]);
    // A series that only wanders is not explained by any ramp.
    const bool explains_most =
        ramp.squared_error < sums_.squared_error_of_a_level(bounds_[first], bounds_[last]) / 2;
    const bool is_a_drift = ramp.end - ramp.start >= shortest_slow_drift && explains_most &&
                            std::abs(ramp.after - ramp.before) >= std::log1p(least_slow_drift) &&
                            error_of_steps - ramp.squared_error > least_gain;
    return is_a_drift ? std::optional(ramp) : std::nullopt;
  }

 private:
  std::array<std::size_t, 3> window_around(std::size_t place) const {
    constexpr std::size_t reach = 12;
    const std::size_t cut = bounds_[place];
    return {cut - std::min(reach, cut - bounds_[place - 1]), cut, std::min(cut + reach, bounds_[place + 1])};
  }

  std::span<const double> logs_;
  SeriesSums sums_;
  double variance_;
  const std::vector<std::size_t>& bounds_;
};

}  // namespace

StepsAndDrifts separate_slow_drifts(std::span<const double> logs, double noise,
                                    std::span<const std::size_t> cuts) {
  std::vector<std::size_t> bounds = {0};
  bounds.insert(bounds.end(), cuts.begin(), cuts.end());
  bounds.push_back(logs.size());
  const DriftFinder finder(logs, noise, bounds);

  StepsAndDrifts found;
  for (std::size_t first = 0, covered = 0; first + 1 < bounds.size();) {
    // The stretch takes in the following cuts for as long as they could be stairs of one slope.
    std::size_t last = first + 1;
    while (last + 1 < bounds.size() && !finder.is_sharp(last) &&
           finder.rises_at(last) == finder.rises_at(first + 1)) {
      ++last;
    }
    const std::optional<SeriesSums::Ramp> ramp = finder.drift_between(first, last);
    if (ramp && ramp->start + 1 >= covered) {
      found.drifts.push_back(*ramp);
      covered = ramp->end;
    } else {
      found.steps.insert(found.steps.end(), &bounds[first + 1], &bounds[last]);
    }
    // A cut that only turns the other way may be the first stair of the next slope.
    const bool turns = last + 1 < bounds.size() && !finder.is_sharp(last);
    if (!turns && last + 1 < bounds.size()) found.steps.push_back(bounds[last]);
    if (turns && ramp) bounds[last - 1] = std::clamp(covered, bounds[last - 1], bounds[last] - 2);
    first = turns ? last - 1 : last;
  }
  return found;
}

}  // namespace aneprof
