#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/job.hpp"
#include "core/values/enum_names.hpp"
#include "core/values/timestamp.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(QueueState, open, paused, draining)

struct SubmitterLoad {
  std::optional<std::string> name;
  std::int64_t queued = 0;
};

struct QueueStatus {
  QueueState state = QueueState::open;
  std::int64_t queued = 0;
  // This is the first of `running_jobs`.
  std::optional<std::string> running;
  std::vector<std::string> running_jobs;
  std::vector<Job> next;
  std::optional<Timestamp> waiting_since;
  Omittable<std::string> waiting_for;
  std::vector<SubmitterLoad> submitters;

  bool is_still() const { return !running && (queued == 0 || state == QueueState::paused); }
};

}  // namespace aneprof
