#pragma once

#include "server/launch/launcher.hpp"
#include "server/models/workspace.hpp"

namespace aneprof {

// Puts one model where its engine can load it, for the length of a job. Settings are run one at a time.
class ModelStaging {
 public:
  // Runs a launch that compiles `source` into `folder`, and returns the compile time in milliseconds.
  using Compile =
      std::function<double(const std::filesystem::path& source, const std::filesystem::path& folder)>;

  ModelStaging(const ModelDescription& model, const Workspace& workspace)
      : model_(model), workspace_(workspace) {}
  ModelStaging(const ModelStaging&) = delete;
  ModelStaging& operator=(const ModelStaging&) = delete;
  virtual ~ModelStaging() = default;

  // Returns the path to load. `own_folder` is new, and lasts as long as the setting.
  virtual std::filesystem::path place(const std::filesystem::path& own_folder, const Compile& compile,
                                      Measurement& measurement);
  // Returns what made the latest load a cold one.
  virtual ColdMethod cold_method() const { return {.method = "empty_cache"}; }
  virtual Omittable<CompiledModel> compiled() const { return std::nullopt; }
  virtual void end_setting() {}
  virtual void end_job(const std::vector<Measurement>& /*measurements*/) {}

 protected:
  const ModelDescription& model() const { return model_; }
  const Workspace& workspace() const { return workspace_; }

 private:
  const ModelDescription& model_;
  const Workspace& workspace_;
};

// Detects a warm launch that had to compile again, for an engine whose cache the system may purge.
class CacheWatch {
 public:
  CacheWatch() = default;
  CacheWatch(const CacheWatch&) = delete;
  CacheWatch& operator=(const CacheWatch&) = delete;
  virtual ~CacheWatch() = default;

  virtual void before_a_load() {}
  // Call this after a load that was meant to fill the cache.
  virtual void note_first_load() {}
  virtual bool has_compiled_again() { return false; }
};

// Does the daemon's work on behalf of an engine. This base class serves an engine that needs nothing special.
// A caller that runs a job holds the machine's lock.
class EngineHost {
 public:
  EngineHost() = default;
  EngineHost(const EngineHost&) = delete;
  EngineHost& operator=(const EngineHost&) = delete;
  virtual ~EngineHost() = default;

  virtual double default_warmup_s(const EngineInfo& engine) const;
  // Returns whether a `details` launch can tell more about the ops than a plan does.
  virtual bool has_details() const { return false; }
  // Returns whether a load may run the system's compiler, which keeps working after a worker is killed.
  virtual bool uses_the_systems_compiler(ComputeUnits units) const { return allows_neural_engine(units); }

  virtual std::unique_ptr<ModelStaging> stage(const ModelDescription& model, bool is_cold,
                                              const Workspace& workspace) const;
  virtual std::unique_ptr<CacheWatch> watch_cache() const { return std::make_unique<CacheWatch>(); }

  // Returns the phrases in a worker's output that reveal a failure that the engine does not report.
  virtual std::vector<std::string> console_signs() const { return {}; }
  virtual void note_exit(const WorkerExit& /*exit*/, ComputeUnits /*units*/,
                         Measurement& /*measurement*/) const {}
  // Adds the engine's own warnings about the measurement, once every launch of a setting has run.
  virtual void weigh_doubts(Measurement& /*measurement*/) const {}

  // Returns the folders, outside the daemon's own, in which the engine leaves files.
  virtual std::vector<std::string> outside_folders() const { return {}; }
  // Removes the files that no later job needs.
  virtual void sweep() const {}
};

// The Neural Engine has been seen to take 0.8 s to reach its full clock.
constexpr double neural_engine_warmup_s = 1;

}  // namespace aneprof
