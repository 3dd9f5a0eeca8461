#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/system/files.hpp"
#include "server/jobs/measuring/job_launches.hpp"
#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {

// Holds a model that is laid out for one setting. The paths are new, because a cold load must find nothing
// that an earlier load left.
struct StagedSetting {
  explicit StagedSetting(const std::filesystem::path& scratch)
      : model_directory(scratch), cache_directory(scratch) {}

  TemporaryDirectory model_directory;
  TemporaryDirectory cache_directory;
  LaunchRequest request;
};

// Says how much a job asks the engine about where the ops run.
enum class PlanDepth : std::uint8_t { devices, details };

// Runs one model on one engine, for the length of a job. The constructor's arguments must outlive the object.
class ModelUnderTest {
 public:
  ModelUnderTest(const JobRequest& request, const ModelIdentity& model, bool is_cold, const JobRun& run);

  const ModelDescription& model() const { return model_; }
  const EngineInfo& engine() const { return engine_; }
  Omittable<CompiledModel> compiled() const { return staging_->compiled(); }

  // Returns nothing unless the fallback rules can predict where the model's ops run.
  Omittable<PredictedShare> predict_share() const;

  // The measurement has an error if the engine does not offer the setting, or if the job has stopped.
  Measurement begin(ComputeUnits units) const;
  std::unique_ptr<StagedSetting> stage(Measurement& measurement);
  // Both functions fill the engine's cache. Only load_cold() reports its load as the cold compile time.
  void load_cold(const StagedSetting& setting, Measurement& measurement, LaunchNumber which = {});
  LaunchRecord prime(const StagedSetting& setting, Measurement& measurement);
  // A failed launch throws if `is_needed`, and is otherwise only a warning.
  void plan(const StagedSetting& setting, Measurement& measurement, PlanDepth depth, bool is_needed);
  // Stores the record of the tools that the engine ran, and their files, even if a launch failed.
  void collect_tools(const StagedSetting& setting, Measurement& measurement) const;
  // Call this once every launch of a setting has run.
  void weigh_doubts(Measurement& measurement) const;
  // Call this once the job has measured every setting.
  void end(const std::vector<Measurement>& measurements) const { staging_->end_job(measurements); }

 private:
  void add_details_to_plan(const LaunchRequest& request, Measurement& measurement);

  const JobRequest& request_;
  const JobRun& run_;
  JobLaunches& launches_;
  ModelDescription model_;
  EngineInfo engine_;
  const EngineHost& host_;
  std::unique_ptr<ModelStaging> staging_;
};

}  // namespace aneprof
