#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/job_request.hpp"
#include "core/documents/metric.hpp"

namespace aneprof {

struct HistoryPoint {
  std::string job;
  std::optional<std::string> commit;
  Timestamp time;
  double value = 0;
  // These are the lowest and highest values among the launches, and are null unless there were several.
  std::optional<double> low;
  std::optional<double> high;
  Digest model;
  std::string os_build;
  bool suspect = false;
  bool imported = false;
};

BOOST_DEFINE_ENUM_CLASS(ChangeMark, none, intended, noise)

// Describes a change that built up over many commits, none of which is to blame alone.
struct SlowDrift {
  std::int64_t commits = 0;
  std::string last_job;
  std::optional<std::string> last_commit;
  Timestamp last_time;
};

// Names the models before and after a change point, if their content differs.
struct ModelChange {
  Digest base;
  Digest candidate;
  // This is the summary of their diff, if the daemon has made one.
  std::optional<std::string> summary;
};

// Marks where a series moved to another level. It is named after the first point at the new level.
struct ChangePoint {
  std::string id;
  std::string job;
  std::optional<std::string> commit;
  std::optional<std::string> previous_commit;
  Timestamp time;
  Timestamp previous_time;
  // These are the runs that are nearest to each level, since the two beside the change may be outliers.
  std::string typical_job_before;
  std::string typical_job_after;
  double before = 0;
  double after = 0;
  std::optional<double> percent;
  bool is_worse = false;
  // The list holds any of "model", "placement" and "os_build".
  std::vector<std::string> changed_with;
  ChangeMark mark = ChangeMark::none;
  Omittable<ModelChange> diff;
  Omittable<SlowDrift> drift;
};

// Every field but the points and the change points is part of the series' key.
struct Series {
  std::string project;
  std::string benchmark;
  Metric metric = Metric::predict_ms;
  std::string engine;
  EngineOptions engine_options;
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  std::optional<std::string> function;
  std::map<std::string, Shape> shapes;
  std::string machine;
  std::optional<std::string> branch;
  std::vector<HistoryPoint> points;
  std::vector<ChangePoint> change_points;
};

struct Change {
  // The series' points and change points are left empty.
  Series series;
  ChangePoint change_point;
};

struct ChangeList {
  std::vector<Change> changes;
  // This is set if the filters match no series.
  Omittable<std::string> unmatched;
};

struct MarkRequest {
  ChangeMark mark = ChangeMark::none;
  Omittable<bool> every_machine;
  Omittable<bool> filtered;
};

struct History {
  std::vector<Series> series;
  std::string next_page_token;
};

}  // namespace aneprof
