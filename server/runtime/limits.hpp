#pragma once

#include <cstdint>

namespace aneprof {

// Each member is a flag of the daemon, spelled with hyphens. The error for exceeding a limit names its flag.
struct Limits {
  std::int64_t max_json_bytes = std::int64_t{1} << 20;
  int max_json_depth = 64;
  std::int64_t max_import_bytes = std::int64_t{16} << 20;
  std::int64_t max_import_results = 50'000;
  std::int64_t max_model_bytes = std::int64_t{32} << 30;
  std::int64_t max_model_files = 10'000;
  std::int64_t max_queued_jobs = 10'000;
  int max_connections = 1024;
  double max_job_s = 3600;
  double max_launch_s = 600;
  double max_cooldown_s = 3600;
  int max_subscribers = 256;
  double client_timeout_s = 60;
  // The daemon's default is three quarters of the machine's memory.
  std::int64_t max_worker_memory_bytes = INT64_MAX;
  std::int64_t min_free_bytes = std::int64_t{2} << 30;
};

}  // namespace aneprof
