#include "core/stats/level_shifts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <numeric>
#include <set>

#include "core/stats/slow_drifts.hpp"
#include "core/stats/summary.hpp"

namespace aneprof {
namespace {

// Each position is scored on up to this many values on either side, stopping at the nearest shift.
constexpr std::size_t window = 12;
constexpr std::size_t shortest_level = 3;
constexpr double least_t = 7;
constexpr double least_shift = 0.01;
constexpr double spike_deviations = 4;
constexpr std::size_t neighbourhood = 5;

// This runs for every point of every series, so it does not allocate as the general median does.
double median_of_the_neighbourhood(const std::vector<double>& logs, std::size_t first) {
  std::array<double, neighbourhood> values{};
  std::ranges::copy(std::span(logs).subspan(first, neighbourhood), values.begin());
  std::ranges::sort(values);
  return values[neighbourhood / 2];
}

// Estimates the noise from the median step between neighbours, which a few shifts and spikes cannot move.
double noise_of(const std::vector<double>& logs) {
  constexpr double deviations_in_a_median_step = 1.0484;
  constexpr double quietest = 1e-4;
  std::vector<double> steps(logs.size() - 1);
  std::transform(logs.begin() + 1, logs.end(), logs.begin(), steps.begin(),
                 [](double next, double last) { return std::abs(next - last); });
  return std::max(median(steps) * deviations_in_a_median_step, quietest);
}

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double squares_about(std::span<const double> values, double mean) {
  return std::accumulate(values.begin(), values.end(), 0.0, [mean](double sum, double value) {
    return sum + ((value - mean) * (value - mean));
  });
}

// Repeatedly cuts the series at its clearest shift, and rescores the positions near each cut.
class ShiftFinder {
 public:
  explicit ShiftFinder(const std::vector<double>& logs) : all_logs_(logs), noise_(noise_of(logs)) {
    for (std::size_t index = 0; index < logs.size(); ++index) {
      const std::size_t first =
          std::min(index - std::min(index, neighbourhood / 2), logs.size() - neighbourhood);
      if (std::abs(logs[index] - median_of_the_neighbourhood(logs, first)) > spike_deviations * noise_)
        continue;
      logs_.push_back(logs[index]);
      places_.push_back(index);
    }
    cuts_ = {0, logs_.size()};
  }

  std::vector<LevelShift> find() {
    std::vector<double> scores(logs_.size());
    const auto judge_places = [&](std::size_t first, std::size_t end) {
      for (std::size_t place = first; place < std::min(end, scores.size()); ++place) {
        scores[place] = score(place);
      }
    };
    judge_places(0, scores.size());
    for (auto best = std::ranges::max_element(scores); best != scores.end() && *best > 0;
         best = std::ranges::max_element(scores)) {
      const auto cut = static_cast<std::size_t>(best - scores.begin());
      cuts_.insert(cut);
      judge_places(cut - std::min(cut, window), cut + window);
    }

    if (logs_.empty()) return {};
    const StepsAndDrifts found =
        separate_slow_drifts(logs_, noise_, std::vector(std::next(cuts_.begin()), std::prev(cuts_.end())));
    std::vector<LevelShift> shifts;
    shifts.reserve(found.steps.size() + found.drifts.size());
    for (const std::size_t cut : found.steps) {
      shifts.push_back({.index = first_at_new_level(cut),
                        .before = std::exp(median(before(cut))),
                        .after = std::exp(median(after(cut)))});
    }
    for (const SeriesSums::Ramp& ramp : found.drifts) {
      shifts.push_back({.index = places_[ramp.start + 1],
                        .before = std::exp(ramp.before),
                        .after = std::exp(ramp.after),
                        .last_index = places_[ramp.end]});
    }
    std::ranges::sort(shifts, {}, &LevelShift::index);
    return shifts;
  }

 private:
  // A value beside the cut may have been dropped as a spike, although it clearly belongs to the new level.
  std::size_t first_at_new_level(std::size_t cut) const {
    const double level = median(after(cut));
    const double reach = std::abs(level - median(before(cut))) / 2;
    std::size_t first = places_[cut];
    while (first - 1 > places_[cut - 1] && std::abs(all_logs_[first - 1] - level) < reach) {
      --first;
    }
    return first;
  }

  std::span<const double> before(std::size_t place) const {
    const std::size_t count = std::min(place - *std::prev(cuts_.lower_bound(place)), window);
    return std::span(logs_).subspan(place - count, count);
  }

  std::span<const double> after(std::size_t place) const {
    return std::span(logs_).subspan(place, std::min(*cuts_.upper_bound(place) - place, window));
  }

  double score(std::size_t place) const {
    if (cuts_.contains(place)) return 0;
    const std::span<const double> left = before(place);
    const std::span<const double> right = after(place);
    if (std::min(left.size(), right.size()) < shortest_level) return 0;
    const auto left_count = static_cast<double>(left.size());
    const auto right_count = static_cast<double>(right.size());
    const double spread =
        std::sqrt((squares_about(left, mean_of(left)) + squares_about(right, mean_of(right))) /
                  (left_count + right_count - 2));
    const double t = std::abs(mean_of(left) - mean_of(right)) / std::max(spread, noise_) /
                     std::sqrt((1 / left_count) + (1 / right_count));
    // The medians come last, since they cost the most and few places get that far.
    return t > least_t && std::abs(median(left) - median(right)) >= std::log1p(least_shift) ? t : 0;
  }

  std::span<const double> all_logs_;
  double noise_;
  // `logs_` omits the spikes, and `places_` gives the index in `all_logs_` of each value that remains.
  std::vector<double> logs_;
  std::vector<std::size_t> places_;
  std::set<std::size_t> cuts_;
};

}  // namespace

std::vector<LevelShift> find_level_shifts(std::span<const double> values) {
  if (values.size() < 2 * shortest_level) return {};
  std::vector<double> logs;
  constexpr double nearly_zero = 1e-12;
  std::ranges::transform(values, std::back_inserter(logs),
                         [](double value) { return std::log(std::max(value, double{nearly_zero})); });
  return ShiftFinder(logs).find();
}

std::vector<LevelShift> find_exact_shifts(std::span<const double> values) {
  std::vector<LevelShift> shifts;
  // This gathers the small changes since the latest shift.
  std::optional<LevelShift> drift;
  const auto end_drift = [&] {
    if (drift && std::abs(drift->after - drift->before) >= least_slow_drift * drift->before)
      shifts.push_back(*drift);
    drift.reset();
  };
  for (std::size_t index = 1; index < values.size(); ++index) {
    const LevelShift change{.index = index, .before = values[index - 1], .after = values[index]};
    if (std::abs(change.after - change.before) > least_shift * change.before) {
      end_drift();
      shifts.push_back(change);
    } else if (change.after != change.before) {
      if (!drift) drift = change;
      drift->after = change.after;
      drift->last_index = index;
    }
  }
  end_drift();
  return shifts;
}

}  // namespace aneprof
