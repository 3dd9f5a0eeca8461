#pragma once

#include <string>
#include <vector>

#include "core/documents/result.hpp"

namespace aneprof {

struct EngineTrial {
  EngineInfo engine;
  // Why it did not get its own small model right. One that is not available is not tried.
  std::optional<std::string> failure;
};

// What a doctor job gathered.
struct Evidence {
  // A cold, detailed profile.
  JobResult first;
  // The same model's again, from other new paths.
  std::vector<Measurement> repeated;
  std::vector<EngineTrial> trials;
  std::int64_t free_disk_bytes_before = 0;
  std::int64_t free_disk_bytes = 0;
  // Folders whose names may tell who the user is.
  std::vector<std::string> private_folders;
  bool is_in_a_fleet = false;

  // Null unless the engine is there and ran the job.
  const EngineInfo* coreml() const;
  // Null unless that setting's status is ok.
  const Measurement* measured(ComputeUnits units) const;
  // That of the first launch.
  MachineState state() const;
};

std::int64_t count_detailed_ops(const Measurement& measurement);

}  // namespace aneprof
