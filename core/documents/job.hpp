#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/job_request.hpp"
#include "core/documents/result.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(JobState, queued, running, succeeded, failed, canceled)
BOOST_DEFINE_ENUM_CLASS(EventType, queued, position, started, stage, finished)

constexpr bool has_ended(JobState state) {
  return state != JobState::queued && state != JobState::running;
}

// Says which launch and stage a running job has reached.
struct Progress {
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  std::string launch;
  int launch_number = 1;
  int launch_count = 1;
  std::string stage;
  Timestamp since;
};

struct Job {
  std::string id;
  JobKind kind = JobKind::profile;
  JobState state = JobState::queued;
  std::optional<std::string> submitter;
  std::optional<std::int64_t> queue_position;
  std::optional<Timestamp> estimated_start;
  // This explains why no machine is about to take the job.
  Omittable<std::string> waiting_for;
  // This is the machine that claimed the job from the queue.
  std::optional<std::string> machine;
  std::optional<Progress> progress;
  int attempt = 0;
  Timestamp created_at;
  std::optional<Timestamp> started_at;
  std::optional<Timestamp> finished_at;
  ModelIdentity model;
  JobRequest request;
  std::optional<Failure> error;
  std::optional<JobResult> result;
  Omittable<std::string> batch;
  Omittable<bool> recorded;
  Omittable<std::vector<Warning>> warnings;
  // This is set once retention has removed the job's ops, samples and events.
  Omittable<bool> details_removed;
};

// A failed job may keep its measurements, but they answer the request only for the kinds that just measure.
inline bool has_answer(const Job& job) {
  return job.result &&
         (job.state == JobState::succeeded || job.kind == JobKind::profile || job.kind == JobKind::doctor);
}

struct JobList {
  std::vector<Job> jobs;
  std::string next_page_token;
  // These two fields are set only in the response to an import.
  Omittable<std::int64_t> new_results;
  Omittable<std::vector<std::string>> warnings;
};

struct JobEvent {
  EventType type = EventType::queued;
  Timestamp time;
  JobState state = JobState::queued;
  Omittable<std::int64_t> queue_position;
  Omittable<Timestamp> estimated_start;
  Omittable<std::string> waiting_for;
  Omittable<Progress> progress;
  Omittable<Failure> error;
};

}  // namespace aneprof
