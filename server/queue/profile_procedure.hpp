#pragma once

#include <functional>

#include "server/queue/facilities.hpp"
#include "server/store/job_writer.hpp"

namespace aneprof {

struct JobControl {
  std::function<void(const Progress&)> on_progress;
  std::function<bool()> is_canceled;
};

// Measures each compute-unit setting of a claimed job. The caller holds the machine's lock.
JobOutcome run_profile(const Job& job, const Facilities& facilities, const JobControl& control);

}  // namespace aneprof
