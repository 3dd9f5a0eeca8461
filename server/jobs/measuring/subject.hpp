#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/system/files.hpp"
#include "server/engines/coreml/coreml_staging.hpp"
#include "server/jobs/measuring/job_launches.hpp"

namespace aneprof {

// A device that was missing when the daemon started, as it may be before a login, can be there now.
Machine current_machine(const Facilities& facilities);

// With what every launch of that engine is told.
LaunchRequest request_to(const EngineInfo& engine, const std::filesystem::path& cache_directory,
                         const Facilities& facilities);

// A model laid out for one setting. A cold load must find nothing that an earlier one left, so the paths are
// new.
struct StagedSetting {
  explicit StagedSetting(const std::filesystem::path& scratch)
      : model_directory(scratch), cache_directory(scratch) {}

  TemporaryDirectory model_directory;
  TemporaryDirectory cache_directory;
  LaunchRequest request;
  std::set<std::string> cached_before;
};

// One model on one engine, for the length of a job. Its arguments must outlive it.
class Subject {
 public:
  Subject(const JobRequest& request, const ModelIdentity& model, const Machine& machine,
          const Facilities& facilities, JobLaunches& launches);

  const ModelDescription& model() const { return model_; }
  const EngineInfo& engine() const { return engine_; }
  bool is_on_core_ml() const { return staging_.has_value(); }
  Omittable<CompiledModel> compiled() const { return staging_ ? staging_->compiled() : std::nullopt; }

  // It has an error if the setting is not on offer, or the job has stopped.
  Measurement begin(ComputeUnits units) const;
  std::unique_ptr<StagedSetting> stage(Measurement& measurement);
  // An untimed load that fills the engine's cache.
  LaunchRecord prime(const StagedSetting& setting, Measurement& measurement);
  // Unless `is_needed`, a launch that fails only warns.
  void plan(const StagedSetting& setting, Measurement& measurement, bool is_needed);
  // What the engine ran and made, however its launches ended.
  void collect_tools(const StagedSetting& setting, Measurement& measurement) const;
  // Once the job has measured every setting.
  void end(const std::vector<Measurement>& measurements) const;

 private:
  void add_details_to_plan(const LaunchRequest& request, Measurement& measurement);

  const JobRequest& request_;
  const Facilities& facilities_;
  JobLaunches& launches_;
  ModelDescription model_;
  const EngineInfo& engine_;
  std::optional<CoreMlStaging> staging_;
};

// Runs `work`, and gives the measurement its status and its error.
void attempt(Measurement& measurement, const std::function<void()>& work);

}  // namespace aneprof
