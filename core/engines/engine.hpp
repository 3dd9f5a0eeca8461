#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/engines/loaded_model.hpp"

namespace aneprof {

// A runtime, as a worker drives it. Starting it is not part of any timing.
class Engine {
 public:
  virtual ~Engine() = default;

  // What depends on the machine. The rest is in its EngineKind.
  virtual EngineInfo info() const = 0;
  // Whether an optional input that the job does not mention can be left out.
  virtual bool has_defaults_for_optional_inputs() const { return false; }
  // Makes `destination`, the folder that the other launches then load. Returns the compiler's milliseconds.
  virtual double compile(const LaunchRequest& request, const std::filesystem::path& destination);
  // A cold or prime launch fills the request's cache directory, and the others load from it.
  virtual std::unique_ptr<LoadedModel> load(const LaunchRequest& request) = 0;
  // Where each op runs and what it costs, in the model's order.
  virtual std::vector<OperationResult> plan(const LaunchRequest& request,
                                            const std::function<InputValues()>& make_inputs) = 0;
  // What more the engine knows of each op than it promises to tell.
  virtual std::vector<OperationResult> details(const LaunchRequest& request);
  // For the doctor: a model that takes `b` and then `a`, and gives b - a. Returns its file.
  virtual std::filesystem::path write_trial_model(const std::filesystem::path& folder) const;
};

// What is known of an engine without starting it.
struct EngineKind {
  std::string name;
  std::vector<ModelFormat> formats;
  // The names of its engine options.
  std::vector<std::string> options;
  // If not empty, the engine is off until the daemon's settings allow it, for this reason.
  std::string caution;
  // Throws Error(engine_unavailable), with the way to get it.
  std::unique_ptr<Engine> (*start)() = nullptr;
  // For those of its formats that core/model does not read. It gives nothing for the others.
  std::optional<ModelDescription> (*describe)(const std::filesystem::path&, ModelFormat) = nullptr;
};

// Each engine's folder defines its own.
#define ANEPROF_ENGINE(name) EngineKind name##_engine();
#include "core/engines/engine_list.inc"
#undef ANEPROF_ENGINE

}  // namespace aneprof
