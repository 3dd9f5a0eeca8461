#pragma once

#include <cstdint>

namespace aneprof {

// Each is a flag of the daemon, spelled with hyphens. A refusal names that flag.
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
};

}  // namespace aneprof
