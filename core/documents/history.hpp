#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/job_request.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(Metric, predict_ms, cold_compile_ms, warm_compile_ms, peak_memory_bytes, size_bytes,
                        ane_percent)

struct HistoryPoint {
  std::string job;
  std::optional<std::string> commit;
  Timestamp time;
  double value = 0;
  Digest model;
  std::string os_build;
  bool suspect = false;
};

// Every field but the points is part of the series' key.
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
};

struct History {
  std::vector<Series> series;
  std::string next_page_token;
};

}  // namespace aneprof
