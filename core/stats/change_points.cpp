#include "core/stats/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "core/stats/level_shifts.hpp"
#include "core/stats/summary.hpp"

namespace aneprof {
namespace {

struct Revision {
  const HistoryPoint* first = nullptr;
  std::vector<double> values;
};

// Returns the run that is nearest to the level, among the few revisions from `from` towards `to`. Those
// further off may differ in other ways too.
std::string typical_job(const std::vector<Revision>& revisions, std::size_t from, std::size_t to,
                        double level) {
  constexpr int most_tried = 5;
  const HistoryPoint* best = revisions[from].first;
  for (int tried = 1; tried < most_tried && from != to; ++tried) {
    from = from < to ? from + 1 : from - 1;
    if (std::abs(revisions[from].first->value - level) < std::abs(best->value - level))
      best = revisions[from].first;
  }
  return best->job;
}

std::vector<Revision> revisions_of(const Series& series) {
  std::vector<const HistoryPoint*> ordered;
  for (const HistoryPoint& point : series.points) {
    if (!point.suspect || is_exact(series.metric)) ordered.push_back(&point);
  }
  std::ranges::stable_sort(ordered, {}, [](const HistoryPoint* point) {
    return std::pair(point->time.microseconds(), point->commit ? std::string_view(*point->commit) : "");
  });

  std::vector<Revision> revisions;
  std::unordered_map<std::string_view, std::size_t> place_of_commit(ordered.size());
  for (const HistoryPoint* point : ordered) {
    const std::size_t place = point->commit
                                  ? place_of_commit.emplace(*point->commit, revisions.size()).first->second
                                  : revisions.size();
    if (place == revisions.size()) revisions.push_back({.first = point});
    revisions[place].values.push_back(point->value);
  }
  return revisions;
}

std::vector<std::string> what_changed(const HistoryPoint& last, const HistoryPoint& first,
                                      const FactsOfPoint& facts_of) {
  std::vector<std::string> changes;
  const PointFacts before = facts_of(last);
  const PointFacts after = facts_of(first);
  if (before.content != after.content && last.model.is_known() && first.model.is_known())
    changes.emplace_back("model");
  if (before.ane_percent && after.ane_percent && before.ane_percent != after.ane_percent)
    changes.emplace_back("placement");
  if (last.os_build != first.os_build) changes.emplace_back("os_build");
  return changes;
}

}  // namespace

std::vector<ChangePoint> find_change_points(const Series& series, const FactsOfPoint& facts_of) {
  const std::vector<Revision> revisions = revisions_of(series);
  std::vector<double> values;
  values.reserve(revisions.size());
  for (const Revision& revision : revisions) {
    values.push_back(median(revision.values));
  }

  std::vector<ChangePoint> changes;
  const std::vector<LevelShift> shifts =
      is_exact(series.metric) ? find_exact_shifts(values) : find_level_shifts(values);
  for (std::size_t number = 0; number < shifts.size(); ++number) {
    const LevelShift& shift = shifts[number];
    const std::size_t start = number == 0 ? 0 : shifts[number - 1].index;
    const std::size_t stop = number + 1 == shifts.size() ? revisions.size() : shifts[number + 1].index;
    const HistoryPoint& last = *revisions[shift.index - 1].first;
    const HistoryPoint& first = *revisions[shift.index].first;
    const HistoryPoint& end = *revisions[shift.last_index.value_or(shift.index)].first;
    changes.push_back(
        {.job = first.job,
         .commit = first.commit,
         .previous_commit = last.commit,
         .time = first.time,
         .previous_time = last.time,
         .typical_job_before = typical_job(revisions, shift.index - 1, start, shift.before),
         .typical_job_after =
             typical_job(revisions, shift.last_index.value_or(shift.index), stop - 1, shift.after),
         .before = shift.before,
         .after = shift.after,
         .percent = shift.before > 0 ? std::optional(((shift.after / shift.before) - 1) * 100) : std::nullopt,
         .is_worse = is_worse(series.metric, shift.before, shift.after),
         .changed_with = what_changed(last, end, facts_of)});
    ChangePoint& change = changes.back();
    if (std::ranges::count(change.changed_with, "model") > 0)
      change.diff = ModelChange{.base = last.model, .candidate = end.model};
    if (shift.last_index)
      change.drift = SlowDrift{.commits = static_cast<std::int64_t>(*shift.last_index - shift.index + 1),
                               .last_job = end.job,
                               .last_commit = end.commit,
                               .last_time = end.time};
  }
  return changes;
}

}  // namespace aneprof
