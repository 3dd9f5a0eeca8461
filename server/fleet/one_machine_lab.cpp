#include "server/fleet/one_machine_lab.hpp"

#include <spdlog/spdlog.h>

namespace aneprof {

void OneMachineLab::start(Heartbeat& /*heartbeat*/) {
  if (has_worker_) return;
  machines().note_that_none_is_online();
  spdlog::warn("With --no-worker and SQLite, nothing runs the jobs");
}

}  // namespace aneprof
