#include "server/engines/coreml/coreml_host.hpp"

#include "server/engines/coreml/cache_watch.hpp"
#include "server/engines/coreml/coreml_staging.hpp"

namespace aneprof {
namespace {

// Core ML reports some failures only on its console.
constexpr std::array signs_of_ane_failure = {"ANECCompile() FAILED", "MILCompilerForANE error"};
// These words open many messages, and some models that run well on the Neural Engine print one.
constexpr const char* sign_of_complaint = "E5RT encountered an STL exception";

// Two loads from the same cache can differ by this ratio.
constexpr double least_cold_to_warm = 1.1;

void doubt_cold(Measurement& measurement) {
  if (!measurement.cold_compile_ms || !measurement.warm_compile_ms) return;
  if (*measurement.cold_compile_ms >= least_cold_to_warm * *measurement.warm_compile_ms) return;
  warn_once(measurement, WarningCode::cold_not_slower,
            "The cold load was no slower than a warm one. Either a system cache served it, so that a first "
            "load on a "
            "user's device takes longer, or Core ML caches nothing for this model and setting.");
}

// It is unknown whether a plan still names the Neural Engine after compiling for it failed, so the whole
// placement is discarded.
void withdraw_placement(Measurement& measurement) {
  measurement.placement.reset();
  measurement.unmeasured["placement"] =
      "Compiling for the Neural Engine failed, so the plan cannot be believed.";
  if (!measurement.operations) return;
  for (OperationResult& operation : *measurement.operations) {
    operation.device.reset();
    operation.cost_percent.reset();
    if (operation.detail) operation.detail->selected_backend.reset();
  }
}

void note_ane_failure(Measurement& measurement, std::string_view sign) {
  warn_once(measurement, WarningCode::ane_compile_failed,
            fmt::format("Core ML printed {:?}: compiling for the Neural Engine failed without an error. Some "
                        "or all of the model then runs on the CPU or the GPU.",
                        sign));
}

void note_complaint(Measurement& measurement, std::string_view complaint) {
  warn_once(
      measurement, WarningCode::engine_complaint,
      fmt::format("Core ML printed {:?}. Part of the model may not run where it is planned.", complaint));
}

}  // namespace

std::unique_ptr<ModelStaging> CoreMlHost::stage(const ModelDescription& model, bool is_cold,
                                                const Workspace& workspace) const {
  return std::make_unique<CoreMlStaging>(model, is_cold, workspace, storage_);
}

std::unique_ptr<CacheWatch> CoreMlHost::watch_cache() const {
  return std::make_unique<CoreMlCacheWatch>(storage_);
}

std::vector<std::string> CoreMlHost::console_signs() const {
  std::vector<std::string> signs(signs_of_ane_failure.begin(), signs_of_ane_failure.end());
  signs.emplace_back(sign_of_complaint);
  return signs;
}

void CoreMlHost::note_exit(const WorkerExit& exit, ComputeUnits units, Measurement& measurement) const {
  storage_.remove_gpu_scratch(exit.process_id);
  for (const char* sign : signs_of_ane_failure) {
    if (!exit.signs.contains(sign) || !allows_neural_engine(units)) continue;
    note_ane_failure(measurement, sign);
    return;
  }
  if (exit.signs.contains(sign_of_complaint)) note_complaint(measurement, exit.signs.at(sign_of_complaint));
}

void CoreMlHost::weigh_doubts(Measurement& measurement) const {
  doubt_cold(measurement);
  if (has_warning(measurement, WarningCode::ane_compile_failed)) withdraw_placement(measurement);
}

std::vector<std::string> CoreMlHost::outside_folders() const {
  const std::optional<CoreMlFolders>& folders = storage_.folders();
  return folders ? std::vector{folders->cache, folders->temporary} : std::vector<std::string>();
}

}  // namespace aneprof
