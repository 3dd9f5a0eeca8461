#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_set>

#include "server/store/jobs/job_writer.hpp"

namespace aneprof {

// Whether the file, or the request that brought it, says when the result belongs.
bool has_a_given_time(const NewJob& imported);

// What an import's results could repeat, in a few bytes for each.
class SoughtPoints {
 public:
  void add(const NewJob& job);

  // It may err towards yes.
  bool includes(const std::string& series_key, const std::optional<std::string>& commit, double value) const;

  // In microseconds.
  std::int64_t first_time() const { return first_time_; }
  std::int64_t last_time() const { return last_time_; }

 private:
  std::unordered_set<std::size_t> hashes_;
  std::int64_t first_time_ = INT64_MAX;
  std::int64_t last_time_ = INT64_MIN;
};

// Finds which of an import's results the history has already. A result is there if one stored job has its
// figures, in the same series, for the same commit and, if the file gives a time, at that time. Each stored
// point answers for one result only, so a file that repeats a figure keeps all of its rows.
class KnownPoints {
 public:
  KnownPoints(Connection& connection, const SoughtPoints& sought)
      : connection_(connection), sought_(sought) {}

  struct Match {
    // Empty if no stored job has this result.
    std::optional<std::string> job;
    // With a job, those of the result's figures that the history lacks.
    std::vector<Series> new_points;
  };
  // Call it for each result before that is added, so that no result matches one of its own file.
  Match match(const NewJob& job);

 private:
  // The series, the commit, the value and the time.
  using Key = std::tuple<std::int64_t, std::optional<std::string>, double, std::int64_t>;
  using Points = std::multimap<Key, std::string>;
  // Reads the series' points when it is first met. Nothing if it did not exist then.
  std::optional<std::int64_t> number_of(const Series& series);
  void read_points(std::int64_t series, const std::string& key);
  std::optional<double> value_of(const std::string& job, const Series& series);
  bool agrees_with(const std::string& job, const std::vector<Series>& history);
  std::optional<std::string> find_job(const NewJob& job);
  bool take_equal_point(const NewJob& job, const Series& series);
  void take_point_of(const std::string& job, std::int64_t series);

  Connection& connection_;
  const SoughtPoints& sought_;
  // By their keys.
  std::map<std::string, std::optional<std::int64_t>> series_;
  // The stored points that some result could repeat, and that have not answered for one.
  Points unused_;
  std::map<std::pair<std::string, std::int64_t>, Points::iterator> unused_by_job_;
  // Of the jobs that were looked at, by series.
  std::map<std::string, std::map<std::int64_t, double>> values_;
};

}  // namespace aneprof
