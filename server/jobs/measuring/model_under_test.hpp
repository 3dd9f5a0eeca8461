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

// A model laid out for one setting. A cold load must find nothing that an earlier one left, so the paths are
// new.
struct StagedSetting {
  explicit StagedSetting(const std::filesystem::path& scratch)
      : model_directory(scratch), cache_directory(scratch) {}

  TemporaryDirectory model_directory;
  TemporaryDirectory cache_directory;
  LaunchRequest request;
};

// How much a job asks of the engine about where the ops run.
enum class PlanDepth : std::uint8_t { devices, details };

// One model on one engine, for the length of a job. Its arguments must outlive it.
class ModelUnderTest {
 public:
  ModelUnderTest(const JobRequest& request, const ModelIdentity& model, bool is_cold, const JobRun& run);

  const ModelDescription& model() const { return model_; }
  const EngineInfo& engine() const { return engine_; }
  Omittable<CompiledModel> compiled() const { return staging_->compiled(); }

  // The measurement has an error if the setting is not on offer, or the job has stopped.
  Measurement begin(ComputeUnits units) const;
  std::unique_ptr<StagedSetting> stage(Measurement& measurement);
  // Both fill the engine's cache. The first load is timed as the cold compile, and the second is not.
  void load_cold(const StagedSetting& setting, Measurement& measurement);
  LaunchRecord prime(const StagedSetting& setting, Measurement& measurement);
  // Unless `is_needed`, a launch that fails only warns.
  void plan(const StagedSetting& setting, Measurement& measurement, PlanDepth depth, bool is_needed);
  // Keeps what the engine ran and made, however its launches ended.
  void collect_tools(const StagedSetting& setting, Measurement& measurement) const;
  // Call it once every launch of a setting has run.
  void weigh_doubts(Measurement& measurement) const;
  // Call it once the job has measured every setting.
  void end(const std::vector<Measurement>& measurements) const { staging_->end_job(measurements); }

 private:
  void add_details_to_plan(const LaunchRequest& request, Measurement& measurement);

  const JobRequest& request_;
  const JobRun& run_;
  JobLaunches& launches_;
  ModelDescription model_;
  const EngineInfo& engine_;
  const EngineHost& host_;
  std::unique_ptr<ModelStaging> staging_;
};

}  // namespace aneprof
