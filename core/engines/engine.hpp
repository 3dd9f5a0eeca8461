#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/documents/launch.hpp"
#include "core/model/tensor.hpp"

namespace aneprof {

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

struct InputValues {
  std::vector<NamedTensor> tensors;
  // For strings, and for sequences and dictionaries of them.
  std::map<std::string, std::string> texts;
};

// The thing that is timed. Copying and converting happen outside predict().
class LoadedModel {
 public:
  virtual ~LoadedModel() = default;

  virtual void set_inputs(InputValues inputs) = 0;
  virtual void predict() = 0;
  // Those of the latest prediction.
  virtual std::vector<NamedTensor> outputs() = 0;
  // Only the model of a reference launch can tell.
  virtual std::optional<Overflow> first_overflow() { return std::nullopt; }
};

// A runtime inside the worker's process. Starting it is not part of any timing.
class Engine {
 public:
  virtual ~Engine() = default;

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
};

// Throws Error(engine_unavailable).
std::unique_ptr<Engine> start_engine(const std::string& name);

// Tries to start each engine that this build has.
std::vector<EngineInfo> probe_engines();

}  // namespace aneprof
