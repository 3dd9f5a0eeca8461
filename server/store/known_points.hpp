#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>

#include "server/store/job_writer.hpp"

namespace aneprof {

// Whether the file, or the request that brought it, says when the result belongs.
bool has_a_given_time(const NewJob& imported);

// Finds which of an import's results the history has already. A result is there if one stored job has its
// figures, in the same series, for the same commit and, if the file gives a time, at that time. Each stored
// point answers for one result only, so a file that repeats a figure keeps all of its rows.
class KnownPoints {
 public:
  // Reads the points that any of these could repeat.
  KnownPoints(Connection& connection, std::span<const NewJob> jobs);

  struct Match {
    // Empty if no stored job has this result.
    std::optional<std::string> job;
    // With a job, those of the result's figures that the history lacks.
    std::vector<Series> new_points;
  };
  Match match(const NewJob& job);

 private:
  // The series, the commit, the value and the time.
  using Key = std::tuple<std::int64_t, std::optional<std::string>, double, std::int64_t>;
  using Points = std::multimap<Key, std::string>;
  struct StoredPoint {
    double value = 0;
    // Empty once it has answered for a result.
    std::optional<Points::iterator> place;
  };

  StoredPoint* point_of(const std::string& job, const Series& series);
  bool agrees_with(const std::string& job, const std::vector<Series>& history);
  std::optional<std::string> find_job(const NewJob& job);
  bool take_equal_point(const NewJob& job, const Series& series);

  // Only the series that exist, by their keys.
  std::map<std::string, std::int64_t> series_;
  Points unused_;
  std::map<std::pair<std::string, std::int64_t>, StoredPoint> by_job_;
};

}  // namespace aneprof
