#include "core/stats/worsening.hpp"

#include <cmath>

#include "core/stats/sequential_test.hpp"

namespace aneprof {

std::optional<Worsening> find_worsening(const Series& series, const HistoryPoint& earlier,
                                        const JobRequest& request) {
  const HistoryPoint& point = series.points.front();
  const MetricEvidence evidence{.metric = series.metric, .base = earlier.value, .candidate = point.value};
  const Comparison judged = judge_evidence({evidence}, request).front();
  bool is_worse_now = judged.verdict == Verdict::regressed;
  if (!is_exact(series.metric) && judged.ratio && !point.suspect && !earlier.suspect) {
    const double rise = (*judged.ratio - 1) * 100;
    is_worse_now = point.low && earlier.high
                       ? rise > judged.floor_percent && *point.low > *earlier.high
                       : rise > (2 * judged.floor_percent) + tolerated_points_over_the_floor;
  }
  if (!is_worse_now) return std::nullopt;
  Worsening worsening{.compute_units = series.compute_units,
                      .metric = series.metric,
                      .before = earlier.value,
                      .after = point.value};
  if (!series.shapes.empty()) worsening.shapes = series.shapes;
  return worsening;
}

}  // namespace aneprof
