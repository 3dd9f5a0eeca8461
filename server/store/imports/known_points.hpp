#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_set>

#include "server/store/jobs/job_writer.hpp"

namespace aneprof {

// Returns whether the imported file, or the request that brought it, gives the result a time.
bool has_a_given_time(const NewJob& imported);

// Remembers an import's points in a few bytes each, to pick out the stored points that they could duplicate.
class SoughtPoints {
 public:
  void add(const NewJob& job);

  // Compares hashes, and so may return a false positive.
  bool includes(const std::string& series_key, const std::optional<std::string>& commit, double value) const;

  // Both times are in microseconds.
  std::int64_t first_time() const { return first_time_; }
  std::int64_t last_time() const { return last_time_; }

 private:
  std::unordered_set<std::size_t> hashes_;
  std::int64_t first_time_ = INT64_MAX;
  std::int64_t last_time_ = INT64_MIN;
};

// Finds which of an import's results the history has already. A result is known if one stored job has its
// figures, in the same series, for the same commit and, if the file gives a time, at that time. Each stored
// point matches at most one result, so a file that repeats a figure keeps all of its rows.
class KnownPoints {
 public:
  KnownPoints(Connection& connection, const SoughtPoints& sought)
      : connection_(connection), sought_(sought) {}

  struct Match {
    // The id is null if no stored job has this result.
    std::optional<std::string> job;
    // If `job` is set, these are the result's figures that the history lacks.
    std::vector<Series> new_points;
  };
  // Call this before each result is added, so that no result matches another from the same file.
  Match match(const NewJob& job);

 private:
  // A key holds the series, the commit, the value and the time.
  using Key = std::tuple<std::int64_t, std::optional<std::string>, double, std::int64_t>;
  using Points = std::multimap<Key, std::string>;
  // Reads a series' points at the first call for it. Returns null if the series did not exist at that call.
  std::optional<std::int64_t> number_of(const Series& series);
  void read_points(std::int64_t series, const std::string& key);
  std::optional<double> value_of(const std::string& job, const Series& series);
  bool agrees_with(const std::string& job, const std::vector<Series>& history);
  std::optional<std::string> find_job(const NewJob& job);
  bool take_equal_point(const NewJob& job, const Series& series);
  void take_point_of(const std::string& job, std::int64_t series);

  Connection& connection_;
  const SoughtPoints& sought_;
  // Maps the key of each series to its sequence number.
  std::map<std::string, std::optional<std::int64_t>> series_;
  // Holds the stored points that some result could duplicate, and that no result has matched yet.
  Points unused_;
  std::map<std::pair<std::string, std::int64_t>, Points::iterator> unused_by_job_;
  // Caches the values of the jobs that were examined, by job and then by series.
  std::map<std::string, std::map<std::int64_t, double>> values_;
};

}  // namespace aneprof
