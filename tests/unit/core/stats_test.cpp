#include <doctest/doctest.h>

#include <numeric>

#include "core/stats/drift.hpp"
#include "core/stats/summary.hpp"

namespace aneprof {
namespace {

std::vector<double> counting_to(std::size_t last) {
  std::vector<double> values(last);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

TEST_CASE("the median is of the launches' medians, so a long launch has no more say") {
  const PredictStatistics statistics = summarise_predictions({{1, 1, 1, 1, 1, 1}, {4, 2}, {7}});
  CHECK(statistics.median_ms == 3);
  CHECK(statistics.mean_ms == doctest::Approx(19.0 / 9));
  CHECK(statistics.min_ms == 1);
  CHECK(statistics.max_ms == 7);
  CHECK(statistics.launches == 3);
  CHECK(statistics.samples == 9);
}

TEST_CASE("a deviation needs two samples") {
  CHECK_FALSE(summarise_predictions({{5}}).std_ms);
  CHECK(summarise_predictions({{1, 3, 5}}).std_ms == 2);
}

TEST_CASE("a percentile needs ten samples above it") {
  CHECK_FALSE(summarise_predictions({counting_to(99)}).p90_ms);
  CHECK(summarise_predictions({counting_to(101)}).p90_ms == 91);
  CHECK_FALSE(summarise_predictions({counting_to(199)}).p95_ms);
  CHECK(summarise_predictions({counting_to(201)}).p95_ms == 191);
  CHECK_FALSE(summarise_predictions({counting_to(999)}).p99_ms);
  CHECK(summarise_predictions({counting_to(1001)}).p99_ms == 991);
}

TEST_CASE("a move to another level is drift") {
  const Drift drift =
      find_drift(std::vector<double>{10, 11, 10, 9, 10, 13, 14, 13, 12, 13}).value_or(Drift());
  CHECK(drift.early_ms == 10);
  CHECK(drift.late_ms == 13);
}

TEST_CASE("scatter, a spike, a small step and a short launch are not drift") {
  CHECK_FALSE(find_drift(std::vector<double>{5, 20, 10, 6, 18, 19, 5, 13, 7, 20}));
  CHECK_FALSE(find_drift(std::vector<double>{10, 10, 10, 10, 10, 10, 10, 90, 10, 10}));
  CHECK_FALSE(find_drift(std::vector<double>{20, 20, 20, 20, 20, 21, 21, 21, 21, 21}));
  CHECK_FALSE(find_drift(std::vector<double>{1, 1, 9, 9}));
}

}  // namespace
}  // namespace aneprof
