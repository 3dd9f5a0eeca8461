#pragma once

#include <filesystem>

#include "core/documents/machine.hpp"
#include "server/queue/abandoned_loads.hpp"
#include "server/queue/coreml_storage.hpp"
#include "server/queue/fallback_analyser.hpp"
#include "server/queue/inspector.hpp"
#include "server/queue/launcher.hpp"
#include "server/queue/limits.hpp"
#include "server/queue/metrics.hpp"
#include "server/queue/model_intake.hpp"
#include "server/store/machine_store.hpp"
#include "server/store/owner_store.hpp"
#include "server/store/record_store.hpp"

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
