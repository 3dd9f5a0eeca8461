#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/documents/chip.hpp"
#include "core/documents/history/history.hpp"
#include "core/documents/job.hpp"

// These structs hold the API's query strings after they have been checked against schemas/openapi.json.
namespace aneprof {

struct UploadQuery {
  std::optional<std::string> filename;
};

struct LikeBlobQuery {
  std::optional<std::int64_t> size_bytes;
  std::optional<Digest> start_digest;
};

struct JobViewQuery {
  std::optional<bool> ops;
  std::optional<bool> samples;
};

// Each field that is set overrides the value in the imported file.
struct ImportQuery {
  Omittable<std::string> project;
  Omittable<std::string> benchmark;
  Omittable<std::string> branch;
  Omittable<std::string> commit;
  Omittable<Timestamp> commit_time;
  Omittable<std::string> repository;
  Omittable<std::string> machine;
  Omittable<std::string> os_build;
  Omittable<std::string> engine;
  Omittable<ComputeUnits> compute_units;
  // These two say which prediction to score against a report that names each op's device.
  Omittable<Digest> model;
  Omittable<Chip> chip;
};

struct ReportQuery {
  std::string format;
};

struct FallbackQuery {
  // The value is a Chip's name, or "all".
  std::string chip;
  std::optional<OperatingSystem> os;
  std::optional<std::string> function;
  std::optional<std::string> shapes;
  std::optional<Digest> base;
  bool ops = false;
  std::string format;
};

struct CheckQuery {
  Chip chip = default_chip;
  std::optional<OperatingSystem> os;
  std::optional<std::string> function;
  // The value is JSON, like a job's `shapes`.
  std::optional<std::string> shapes;
  std::string format;
};

struct DiffQuery {
  std::optional<Digest> base;
  Chip chip = default_chip;
  std::optional<std::string> function;
  std::string format;
};

struct CompareQuery {
  std::string base;
  std::string candidate;
  std::optional<double> floor_percent;
  std::optional<double> floor_ms;
  std::optional<std::string> accept;
  std::string format;
};

struct ChangesQuery {
  std::optional<Metric> metric;
  std::optional<std::string> project;
  std::optional<std::string> benchmark;
  std::optional<std::string> branch;
  std::optional<Timestamp> since;
  std::int64_t limit = 0;
};

struct ModelListQuery {
  std::string search;
  std::int64_t limit = 0;
};

struct ProjectQuery {
  Metric metric = Metric::predict_ms;
  std::string search;
  // The value is "worst" or "name".
  std::string order;
  std::int64_t limit = 0;
};

struct JobListQuery {
  std::optional<JobState> state;
  std::optional<JobKind> kind;
  std::optional<std::string> project;
  std::optional<std::string> benchmark;
  std::optional<std::string> branch;
  std::optional<std::string> commit;
  std::optional<std::string> submitter;
  std::optional<std::string> model;
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;
  std::int64_t page_size = 0;
  std::string page_token;
};

struct HistoryQuery {
  Metric metric = Metric::predict_ms;
  std::optional<std::string> project;
  std::optional<std::string> benchmark;
  std::optional<ComputeUnits> compute_units;
  std::optional<std::string> engine;
  std::optional<std::string> branch;
  std::optional<std::string> machine;
  std::optional<std::string> model;
  std::optional<std::string> os_build;
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;
  std::int64_t max_points = 0;
  std::int64_t page_size = 0;
  std::string page_token;
};

}  // namespace aneprof
