#pragma once

#include <filesystem>

#include "core/documents/machine.hpp"
#include "server/engines/coreml/coreml_storage.hpp"
#include "server/launch/abandoned_loads.hpp"
#include "server/launch/inspector.hpp"
#include "server/launch/launcher.hpp"
#include "server/models/fallback_analyser.hpp"
#include "server/models/model_intake.hpp"
#include "server/runtime/limits.hpp"
#include "server/runtime/metrics.hpp"
#include "server/store/jobs/machine_store.hpp"
#include "server/store/jobs/owner_store.hpp"
#include "server/store/jobs/record_store.hpp"

namespace aneprof {

// What admitting and running a job draw on. The daemon owns it all, for as long as it runs.
struct Facilities {
  const Limits& limits;
  // A request that sets nothing, with the schema's defaults filled in.
  const JobRequest& defaults;
  const std::vector<std::string>& main_branches;
  const Machine& machine;
  bool has_worker = true;
  MachineStore& machines;
  const BlobStore& blobs;
  const RecordStore& records;
  OwnerStore& owners;
  ModelLibrary& models;
  ModelIntake& intake;
  Inspector& inspector;
  FallbackAnalyser& fallbacks;
  const Launcher& launcher;
  const CoreMlStorage& coreml_storage;
  const AbandonedLoads& abandoned_loads;
  Metrics& metrics;
  std::filesystem::path scratch;
  std::filesystem::path engine_caches;
};

}  // namespace aneprof
