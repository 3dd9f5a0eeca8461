#pragma once

#include <string>
#include <vector>

#include "core/documents/result.hpp"

namespace aneprof {

struct EngineTrial {
  EngineInfo engine;
  // Says why the engine failed on its small test model. An engine that is unavailable is not tried.
  std::optional<std::string> failure;
};

struct Evidence {
  // This is a cold, detailed profile of the built-in model.
  JobResult first;
  // These measure the same model again, loaded from other new paths.
  std::vector<Measurement> repeated;
  std::vector<EngineTrial> trials;
  std::vector<ToolInfo> tools;
  std::int64_t free_disk_bytes_before = 0;
  std::int64_t free_disk_bytes = 0;
  // The names of these folders may identify the user.
  std::vector<std::string> private_folders;
  bool is_in_a_fleet = false;

  // Returns null unless Core ML is present and ran the job.
  const EngineInfo* coreml() const;
  // Returns the measurement in `first` for these compute units, or null unless its status is `ok`.
  const Measurement* measured(ComputeUnits units) const;
  // Returns the machine's state at the first launch.
  MachineState state() const;
};

std::int64_t count_detailed_ops(const Measurement& measurement);

}  // namespace aneprof
