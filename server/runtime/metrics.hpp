#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "core/documents/job.hpp"
#include "core/protocol/launch.hpp"

namespace aneprof {

// Writes Prometheus's text format, a family at a time.
class MetricsText {
 public:
  // `name` omits the "aneprof_" prefix.
  MetricsText& family(std::string_view name, std::string_view type, std::string_view help);
  // Label values are not escaped, because none of them is a user's text.
  MetricsText& sample(double value, std::string_view labels = "", std::string_view suffix = "");
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::string family_;
};

// Counts requests, jobs and launches since the daemon started.
class Metrics {
 public:
  void count_request(std::string_view method, std::string_view route, int status, double seconds);
  void count_start(const Job& job);
  void count_end(const Job& job, JobState state);
  void count_launch(LaunchKind kind, double seconds);
  void write(MetricsText& out) const;

 private:
  struct Histogram {
    std::vector<double> bounds;
    std::vector<std::int64_t> at_most = std::vector<std::int64_t>(bounds.size());
    std::int64_t count = 0;
    double sum = 0;

    void add(double value);
    void write(MetricsText& out) const;
  };

  mutable std::mutex mutex_;
  Timestamp started_at_ = Timestamp::now();
  std::map<std::string, std::int64_t> requests_;
  std::map<JobState, std::int64_t> ends_ = {
      {JobState::succeeded, 0}, {JobState::failed, 0}, {JobState::canceled, 0}};
  std::map<LaunchKind, double> launch_s_;
  Histogram request_s_{.bounds = {0.001, 0.01, 0.1, 1, 10, 100}};
  Histogram wait_s_{.bounds = {1, 10, 60, 300, 1800, 7200}};
  Histogram run_s_{.bounds = {1, 10, 60, 300, 1800, 3600}};
};

}  // namespace aneprof
