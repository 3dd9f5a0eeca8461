#include "server/runtime/metrics.hpp"

#include <fmt/format.h>

namespace aneprof {

MetricsText& MetricsText::family(std::string_view name, std::string_view type, std::string_view help) {
  family_ = fmt::format("aneprof_{}", name);
  text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", family_, help, type);
  return *this;
}

MetricsText& MetricsText::sample(double value, std::string_view labels, std::string_view suffix) {
  text_ +=
      fmt::format("{}{}{} {}\n", family_, suffix, labels.empty() ? "" : fmt::format("{{{}}}", labels), value);
  return *this;
}

void Metrics::Histogram::add(double value) {
  for (std::size_t index = 0; index < bounds.size(); ++index) {
    if (value <= bounds[index]) ++at_most[index];
  }
  ++count;
  sum += value;
}

void Metrics::Histogram::write(MetricsText& out) const {
  for (std::size_t index = 0; index < bounds.size(); ++index) {
    out.sample(static_cast<double>(at_most[index]), fmt::format(R"(le="{}")", bounds[index]), "_bucket");
  }
  const auto total = static_cast<double>(count);
  out.sample(total, R"(le="+Inf")", "_bucket").sample(sum, "", "_sum").sample(total, "", "_count");
}

void Metrics::count_request(std::string_view method, std::string_view route, int status, double seconds) {
  const std::scoped_lock lock(mutex_);
  ++requests_[fmt::format(R"(method="{}",route="{}",status="{}")", method, route, status)];
  request_s_.add(seconds);
}

void Metrics::count_start(const Job& job) {
  const std::scoped_lock lock(mutex_);
  wait_s_.add(job.started_at.value().seconds_since(job.created_at));
}

void Metrics::count_end(const Job& job, JobState state) {
  const std::scoped_lock lock(mutex_);
  ++ends_[state];
  run_s_.add(Timestamp::now().seconds_since(job.started_at.value()));
}

void Metrics::count_launch(LaunchKind kind, double seconds) {
  const std::scoped_lock lock(mutex_);
  launch_s_[kind] += seconds;
}

void Metrics::write(MetricsText& out) const {
  const std::scoped_lock lock(mutex_);
  out.family("start_timestamp_seconds", "gauge", "When the daemon started.")
      .sample(started_at_.seconds_since(Timestamp()));
  out.family("http_requests_total", "counter", "Requests that were answered.");
  for (const auto& [labels, count] : requests_) {
    out.sample(static_cast<double>(count), labels);
  }
  request_s_.write(
      out.family("http_request_duration_seconds", "histogram", "From a request's head to its answer's."));
  out.family("jobs_run_total", "counter", "Jobs that had the machine, by how they ended.");
  for (const auto& [state, count] : ends_) {
    out.sample(static_cast<double>(count), fmt::format(R"(state="{}")", name_of(state)));
  }
  out.family("launch_seconds_total", "counter", "How long workers lived, by the kind of launch.");
  for (const auto& [kind, seconds] : launch_s_) {
    out.sample(seconds, fmt::format(R"(kind="{}")", name_of(kind)));
  }
  wait_s_.write(out.family("job_wait_seconds", "histogram", "From a job's submission to its start."));
  run_s_.write(out.family("job_run_seconds", "histogram", "From a job's start to its end."));
}

}  // namespace aneprof
