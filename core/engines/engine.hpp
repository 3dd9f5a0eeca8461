#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/engines/loaded_model.hpp"

namespace aneprof {

// An engine is a worker's interface to an inference runtime. Starting an engine is never timed.
class Engine {
 public:
  virtual ~Engine() = default;

  // Returns the facts that depend on the machine. The fixed facts are in the engine's EngineKind.
  virtual EngineInfo info() const = 0;
  // Returns whether an optional input that the job does not mention can be left out.
  virtual bool has_defaults_for_optional_inputs() const { return false; }
  // Compiles into the folder `destination`, which later launches load. Returns the compile time in ms.
  virtual double compile(const LaunchRequest& request, const std::filesystem::path& destination);
  // Does whatever must precede a timed load, but is no part of its time.
  virtual void prepare_timed_load(const LaunchRequest& /*request*/) {}
  // A cold or prime launch fills the request's cache directory, and the other launches load from that cache.
  virtual std::unique_ptr<LoadedModel> load(const LaunchRequest& request) = 0;
  // Loads for a reference or an accuracy launch. An engine that cannot look inside a model gives no readings.
  virtual std::unique_ptr<LoadedModel> load_probed(const LaunchRequest& request,
                                                   const ProbePlan& /*probes*/) {
    return load(request);
  }
  // Returns each op's device and cost.
  virtual Plan plan(const LaunchRequest& request, const std::function<InputValues()>& make_inputs) = 0;
  // Returns extra facts about each op, beyond what the runtime's public API promises.
  virtual std::vector<OperationResult> details(const LaunchRequest& request);
  virtual CrossCompilation cross_compile(const LaunchRequest& request);
  // Writes the doctor's test model, which takes `b` and then `a` and computes b - a. Returns its path.
  virtual std::filesystem::path write_trial_model(const std::filesystem::path& folder) const;
};

// Holds what is known about an engine without starting it.
struct EngineKind {
  std::string name;
  std::vector<ModelFormat> formats;
  // Lists the names of the engine options that this engine accepts.
  std::vector<std::string> options;
  // If this is not empty, it is the reason why the engine stays off until the daemon's settings allow it.
  std::string caution;
  // Throws Error(engine_unavailable), with a message that says how to get the engine.
  std::unique_ptr<Engine> (*start)() = nullptr;
  // Describes a model in a format that core/model cannot read. Returns nullopt for any other format.
  std::optional<ModelDescription> (*describe)(const std::filesystem::path&, ModelFormat) = nullptr;
};

// Declares `<name>_engine()` for each engine. The engine's own folder defines that function.
#define ANEPROF_ENGINE(name) EngineKind name##_engine();
#include "core/engines/engine_list.inc"
#undef ANEPROF_ENGINE

}  // namespace aneprof
