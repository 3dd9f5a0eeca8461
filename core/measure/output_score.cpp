#include "core/measure/output_score.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/diff/feature_pairs.hpp"

namespace aneprof {
namespace {

constexpr std::size_t top_count = 5;

bool is_finite(double value) {
  return std::isfinite(value);
}

// Models mask a score out with -1e4 or less, and the score itself may be added to that.
constexpr double mildest_fill = -9.9e3;

// A fill shows as several values at the very bottom, with others above them. Without one, only -inf counts.
double highest_fill_of(const std::vector<double>& values) {
  double lowest = 0;
  for (const double value : values) {
    if (is_finite(value)) lowest = std::min(lowest, value);
  }
  const double highest = std::min(0.99 * lowest, mildest_fill);
  const auto count = std::ranges::count_if(values, [&](double value) { return value <= highest; });
  return count > 1 && count < std::ssize(values) ? highest : -HUGE_VAL;
}

// Nothing in a model says that an output holds scores, so this goes by its name, its shape and its sum.
bool looks_like_scores(const std::string& name, FeatureKind kind, std::span<const double> values,
                       const Shape& shape) {
  const Shape sizes = without_unit_axes(shape);
  if (sizes.empty() || values.empty()) return false;
  const auto is_named = [&](std::initializer_list<const char*> words) {
    return std::ranges::any_of(words,
                               [&](const char* word) { return boost::algorithm::icontains(name, word); });
  };
  if (is_named({"embed", "feature", "hidden"})) return false;
  const std::span<const double> row = values.first(sizes.back());
  const bool sums_to_one =
      std::ranges::min(row) >= 0 && std::abs(std::reduce(row.begin(), row.end()) - 1) < 0.01;
  return kind == FeatureKind::dictionary || sizes.size() == 1 || sums_to_one ||
         (sizes.size() == 2 && is_named({"logit", "score", "prob"}));
}

// Returns the places of the highest scores, with the highest first.
std::vector<std::size_t> best_places(std::span<const double> scores) {
  std::vector<std::size_t> places(scores.size());
  std::iota(places.begin(), places.end(), 0);
  const auto last = places.begin() + static_cast<std::ptrdiff_t>(std::min(top_count, places.size()));
  std::ranges::partial_sort(places, last, {}, [&](std::size_t place) {
    return std::pair(std::isnan(scores[place]) ? HUGE_VAL : -scores[place], place);
  });
  places.erase(last, places.end());
  return places;
}

}  // namespace

void OutputScore::add(const Tensor& actual, const Tensor& expected, bool is_padded) {
  const std::vector<double> wanted = expected.numbers();
  if (without_unit_axes(actual.shape()) != without_unit_axes(expected.shape())) {
    accuracy_.not_comparable =
        fmt::format("Its shape is {}, and the expected one is {}.", actual.shape(), expected.shape());
    add_without_comparing(actual, std::ranges::all_of(wanted, is_finite));
    return;
  }
  const std::vector<double> values = actual.numbers();
  is_whole_ = !is_floating(actual.type());
  const double highest_fill = highest_fill_of(wanted);
  Energies sample;
  double power = 0;
  double product = 0;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const double value = values[index];
    double truth = wanted[index];
    // A mask that we padded may have been no mask, so what that does to both sides is not held against them.
    if (is_padded && !is_finite(value) && !is_finite(truth)) continue;
    ++values_;
    accuracy_.nan_count += static_cast<int>(std::isnan(value));
    accuracy_.infinity_count += static_cast<int>(std::isinf(value));
    if (!is_finite(value) && value != truth && !std::isnan(truth)) ++new_non_finite_;
    // Places that both sides mask out say nothing, and their size would drown any error elsewhere.
    if (truth <= highest_fill && value <= mildest_fill) continue;
    if (truth == -HUGE_VAL) truth = mildest_fill;
    if (!is_finite(value) || !is_finite(truth)) continue;
    ++compared_;
    equal_ += static_cast<int>(value == truth);
    sample.signal += truth * truth;
    sample.noise += (value - truth) * (value - truth);
    power += value * value;
    product += value * truth;
    largest_error_ = std::max(largest_error_, std::abs(value - truth));
  }
  energies_.at(is_padded ? 1 : 0).signal += sample.signal;
  energies_.at(is_padded ? 1 : 0).noise += sample.noise;
  if (const double cosine = power > 0 ? product / std::sqrt(sample.signal * power) : 0;
      sample.signal > 0 && is_finite(cosine) && !is_whole_)
    accuracy_.cosine = std::min(accuracy_.cosine.value_or(1), cosine);
  if (!is_whole_ && looks_like_scores(accuracy_.name, kind_, wanted, actual.shape()))
    add_rankings(values, wanted, actual.shape());
}

void OutputScore::add_without_comparing(const Tensor& actual, bool expected_is_finite) {
  actual.for_each_value([&](double value) {
    accuracy_.nan_count += static_cast<int>(std::isnan(value));
    accuracy_.infinity_count += static_cast<int>(std::isinf(value));
    const bool may_be_a_mask = accuracy_.unpaired && value < 0;
    new_non_finite_ += static_cast<int>(expected_is_finite && !is_finite(value) && !may_be_a_mask);
  });
}

void OutputScore::add_rankings(std::span<const double> actual, std::span<const double> expected,
                               const Shape& shape) {
  const auto classes = static_cast<std::size_t>(without_unit_axes(shape).back());
  for (std::size_t start = 0; start < actual.size(); start += classes) {
    const std::vector<std::size_t> best = best_places(actual.subspan(start, classes));
    const std::vector<std::size_t> expected_best = best_places(expected.subspan(start, classes));
    ++rows_;
    same_winners_ += best.front() == expected_best.front() ? 1 : 0;
    if (classes <= top_count) continue;
    ++rows_with_a_top_five_;
    for (const std::size_t place : best) {
      shared_in_top_five_ += std::ranges::count(expected_best, place);
    }
  }
}

OutputAccuracy OutputScore::result() const {
  OutputAccuracy accuracy = accuracy_;
  if (new_non_finite_ > 0) accuracy.new_non_finite_count = new_non_finite_;
  if (was_compared(accuracy) && compared_ == 0 && new_non_finite_ == 0)
    accuracy.not_comparable =
        values_ > 0 ? "None of the expected values is finite." : "It is empty on these inputs.";
  if (!was_compared(accuracy) || new_non_finite_ > 0 || !is_finite(energies_[0].noise + energies_[1].noise)) {
    accuracy.cosine.reset();
    return accuracy;
  }

  const auto percent = [](std::int64_t part, std::int64_t whole) {
    return whole > 0 ? Omittable<double>(100 * static_cast<double>(part) / static_cast<double>(whole))
                     : std::nullopt;
  };
  accuracy.top1_percent = percent(same_winners_, rows_);
  accuracy.top5_percent = percent(shared_in_top_five_, rows_with_a_top_five_ * std::int64_t{top_count});
  if (is_whole_) accuracy.equal_percent = percent(equal_, compared_);
  accuracy.max_abs_error = largest_error_;
  accuracy.exact = largest_error_ == 0;
  const auto snr_of = [](const Energies& sums) {
    return sums.noise > 0 ? 10 * std::log10(sums.signal / sums.noise) : HUGE_VAL;
  };
  const double plain = snr_of(energies_[0]);
  const double padded = snr_of(energies_[1]);
  if (is_finite(std::min(plain, padded))) accuracy.snr_db = std::min(plain, padded);
  // Samples differ by a few decibels through chance alone.
  constexpr double telling_gap_db = 6;
  if (padded < plain - telling_gap_db) accuracy.worst_with_padding = true;
  return accuracy;
}

}  // namespace aneprof
