#pragma once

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

// The thing that is timed. Copying and converting happen outside predict().
class LoadedModel {
 public:
  virtual ~LoadedModel() = default;

  virtual void set_inputs(std::vector<NamedTensor> inputs) = 0;
  virtual void predict() = 0;
  // Those of the latest prediction.
  virtual std::vector<NamedTensor> outputs() = 0;
};

// A runtime inside the worker's process. Starting it is not part of any timing.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual EngineInfo info() const = 0;
  // A cold or prime launch fills the request's cache directory, and the others load from it.
  virtual std::unique_ptr<LoadedModel> load(const LaunchRequest& request) = 0;
  // Where each op runs and what it costs, in the model's order.
  virtual std::vector<OperationResult> plan(const LaunchRequest& request,
                                            std::vector<NamedTensor> inputs) = 0;
};

// Throws Error(engine_unavailable).
std::unique_ptr<Engine> start_engine(const std::string& name);

// Tries to start each engine that this build has.
std::vector<EngineInfo> probe_engines();

}  // namespace aneprof
