#include "server/store/known_points.hpp"

#include <algorithm>

#include "server/store/history_store.hpp"

namespace aneprof {
namespace {

struct TimeSpan {
  TimeSpan(const Series* of, std::int64_t from, std::int64_t to) : series(of), first(from), last(to) {}

  const Series* series;
  std::int64_t first;
  std::int64_t last;
};

// A result whose file gives no time stands at the time of its import, which differs each time.
std::pair<std::int64_t, std::int64_t> times_for(const NewJob& job, const Series& series) {
  const std::int64_t time = series.points.front().time.microseconds();
  return has_a_given_time(job) ? std::pair(time, time)
                               : std::pair<std::int64_t, std::int64_t>(INT64_MIN, INT64_MAX);
}

}  // namespace

bool has_a_given_time(const NewJob& imported) {
  return imported.request.context.commit_time ||
         imported.outcome.value().result.value().imported.value().measured_at;
}

KnownPoints::KnownPoints(Connection& connection, std::span<const NewJob> jobs) {
  std::map<std::string, TimeSpan> spans;
  for (const NewJob& job : jobs) {
    for (const Series& series : job.outcome.value().history) {
      const auto [first, last] = times_for(job, series);
      TimeSpan& span = spans.try_emplace(key_text_of(series), &series, first, last).first->second;
      span.first = std::min(span.first, first);
      span.last = std::max(span.last, last);
    }
  }
  for (const auto& [key, span] : spans) {
    const std::optional<std::int64_t> series = find_series(connection, *span.series);
    if (!series) continue;
    series_[key] = *series;
    for (const Row& row : connection.query(
             "SELECT job_id, commit_id, value, time FROM points WHERE series = ? AND time BETWEEN ? AND ?",
             {*series, span.first, span.last})) {
      const std::string& job = row["job_id"].text();
      const double value = row["value"].real();
      by_job_[{job, *series}] = {
          .value = value,
          .place = unused_.emplace(
              Key(*series, row["commit_id"].optional_text(), value, row["time"].integer()), job)};
    }
  }
}

KnownPoints::StoredPoint* KnownPoints::point_of(const std::string& job, const Series& series) {
  const auto sequence = series_.find(key_text_of(series));
  const auto point = sequence == series_.end() ? by_job_.end() : by_job_.find({job, sequence->second});
  return point == by_job_.end() ? nullptr : &point->second;
}

bool KnownPoints::agrees_with(const std::string& job, const std::vector<Series>& history) {
  return std::ranges::all_of(history, [&](const Series& series) {
    const StoredPoint* stored = point_of(job, series);
    return stored == nullptr || stored->value == series.points.front().value;
  });
}

std::optional<std::string> KnownPoints::find_job(const NewJob& job) {
  const std::vector<Series>& history = job.outcome.value().history;
  // Many results share a size, so an exact metric identifies one only if it has no other.
  const bool is_all_exact = std::ranges::all_of(history, is_exact, &Series::metric);
  for (const Series& series : history) {
    const auto sequence = series_.find(key_text_of(series));
    if (sequence == series_.end() || (is_exact(series.metric) && !is_all_exact)) continue;
    const HistoryPoint& point = series.points.front();
    const auto [first, last] = times_for(job, series);
    const auto end = unused_.upper_bound(Key(sequence->second, point.commit, point.value, last));
    for (auto stored = unused_.lower_bound(Key(sequence->second, point.commit, point.value, first));
         stored != end; ++stored) {
      if (agrees_with(stored->second, history)) return stored->second;
    }
  }
  return std::nullopt;
}

KnownPoints::Match KnownPoints::match(const NewJob& job) {
  Match found{.job = unused_.empty() ? std::nullopt : find_job(job)};
  if (!found.job) return found;
  for (const Series& series : job.outcome.value().history) {
    StoredPoint* stored = point_of(*found.job, series);
    if (stored == nullptr && !take_equal_point(job, series)) found.new_points.push_back(series);
    if (stored != nullptr && stored->place) unused_.erase(*std::exchange(stored->place, std::nullopt));
  }
  return found;
}

// An earlier import may have added a further column of this result as a job of its own.
bool KnownPoints::take_equal_point(const NewJob& job, const Series& series) {
  const auto sequence = series_.find(key_text_of(series));
  if (sequence == series_.end()) return false;
  const HistoryPoint& point = series.points.front();
  const auto [first, last] = times_for(job, series);
  const auto stored = unused_.lower_bound(Key(sequence->second, point.commit, point.value, first));
  if (stored == unused_.upper_bound(Key(sequence->second, point.commit, point.value, last))) return false;
  by_job_.at({stored->second, sequence->second}).place.reset();
  unused_.erase(stored);
  return true;
}

}  // namespace aneprof
