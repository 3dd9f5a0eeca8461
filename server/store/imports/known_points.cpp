#include "server/store/imports/known_points.hpp"

#include <boost/container_hash/hash.hpp>

#include <algorithm>

#include "server/store/history/history_store.hpp"

namespace aneprof {
namespace {

std::size_t hash_of_point(const std::string& series_key, const std::optional<std::string>& commit,
                          double value) {
  return boost::hash_value(std::tuple(std::string_view(series_key), commit.value_or(""), value));
}

// A result without a time is stored at the time of its import, which varies, so it matches any time.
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

void SoughtPoints::add(const NewJob& job) {
  for (const Series& series : job.outcome.value().history) {
    const auto [first, last] = times_for(job, series);
    first_time_ = std::min(first_time_, first);
    last_time_ = std::max(last_time_, last);
    const HistoryPoint& point = series.points.front();
    hashes_.insert(hash_of_point(key_text_of(series), point.commit, point.value));
  }
}

bool SoughtPoints::includes(const std::string& series_key, const std::optional<std::string>& commit,
                            double value) const {
  return hashes_.contains(hash_of_point(series_key, commit, value));
}

std::optional<std::int64_t> KnownPoints::number_of(const Series& series) {
  const auto [entry, is_new] = series_.try_emplace(key_text_of(series));
  if (is_new) entry->second = find_series(connection_, series);
  if (is_new && entry->second) read_points(*entry->second, entry->first);
  return entry->second;
}

void KnownPoints::read_points(std::int64_t series, const std::string& key) {
  constexpr std::int64_t rows_at_a_time = 10'000;
  std::int64_t time = sought_.first_time();
  std::int64_t place = INT64_MIN;
  for (bool has_more = true; has_more;) {
    const std::vector<Row> rows = connection_.query(
        R"sql(
        SELECT job_id, commit_id, value, time, place FROM points WHERE series = ?
        AND (time, place) > (?, ?) AND time <= ? ORDER BY time, place LIMIT ?)sql",
        {series, time, place, sought_.last_time(), rows_at_a_time});
    has_more = std::ssize(rows) == rows_at_a_time;
    for (const Row& row : rows) {
      time = row["time"].integer();
      place = row["place"].integer();
      const std::optional<std::string> commit = row["commit_id"].optional_text();
      const double value = row["value"].real();
      if (!sought_.includes(key, commit, value)) continue;
      const std::string& job = row["job_id"].text();
      unused_by_job_[{job, series}] = unused_.emplace(Key(series, commit, value, time), job);
    }
  }
}

std::optional<double> KnownPoints::value_of(const std::string& job, const Series& series) {
  const auto [values, is_new] = values_.try_emplace(job);
  if (is_new) {
    for (const Row& row : connection_.query("SELECT series, value FROM points WHERE job_id = ?", {job})) {
      values->second[row["series"].integer()] = row["value"].real();
    }
  }
  const std::optional<std::int64_t> number = number_of(series);
  const auto found = number ? values->second.find(*number) : values->second.end();
  return found == values->second.end() ? std::nullopt : std::optional(found->second);
}

bool KnownPoints::agrees_with(const std::string& job, const std::vector<Series>& history) {
  return std::ranges::all_of(history, [&](const Series& series) {
    const std::optional<double> stored = value_of(job, series);
    return !stored || *stored == series.points.front().value;
  });
}

std::optional<std::string> KnownPoints::find_job(const NewJob& job) {
  const std::vector<Series>& history = job.outcome.value().history;
  // Many results share a size, so an exact metric identifies one only if it has no other.
  const bool is_all_exact = std::ranges::all_of(history, is_exact, &Series::metric);
  for (const Series& series : history) {
    const std::optional<std::int64_t> number = number_of(series);
    if (!number || (is_exact(series.metric) && !is_all_exact)) continue;
    const HistoryPoint& point = series.points.front();
    const auto [first, last] = times_for(job, series);
    const auto end = unused_.upper_bound(Key(*number, point.commit, point.value, last));
    for (auto stored = unused_.lower_bound(Key(*number, point.commit, point.value, first)); stored != end;
         ++stored) {
      if (agrees_with(stored->second, history)) return stored->second;
    }
  }
  return std::nullopt;
}

KnownPoints::Match KnownPoints::match(const NewJob& job) {
  const std::vector<Series>& history = job.outcome.value().history;
  for (const Series& series : history) {
    number_of(series);
  }
  Match found{.job = unused_.empty() ? std::nullopt : find_job(job)};
  if (!found.job) return found;
  for (const Series& series : history) {
    if (value_of(*found.job, series)) {
      take_point_of(*found.job, number_of(series).value());
    } else if (!take_equal_point(job, series)) {
      found.new_points.push_back(series);
    }
  }
  values_.erase(*found.job);
  return found;
}

// An earlier import may have added a further column of this result as a job of its own.
bool KnownPoints::take_equal_point(const NewJob& job, const Series& series) {
  const std::optional<std::int64_t> number = number_of(series);
  if (!number) return false;
  const HistoryPoint& point = series.points.front();
  const auto [first, last] = times_for(job, series);
  const auto stored = unused_.lower_bound(Key(*number, point.commit, point.value, first));
  if (stored == unused_.upper_bound(Key(*number, point.commit, point.value, last))) return false;
  unused_by_job_.erase({stored->second, *number});
  unused_.erase(stored);
  return true;
}

void KnownPoints::take_point_of(const std::string& job, std::int64_t series) {
  if (const auto entry = unused_by_job_.extract({job, series})) unused_.erase(entry.mapped());
}

}  // namespace aneprof
