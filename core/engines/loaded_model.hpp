#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/model/graph/probe.hpp"
#include "core/protocol/launch.hpp"

namespace aneprof {

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

struct InputValues {
  std::vector<NamedTensor> tensors;
  // Holds the text for each input that is a string, or a sequence or dictionary of strings.
  std::map<std::string, std::string> texts;
};

// The loop warms up until both the warm-up count and the warm-up time have passed. It then times `least`
// predictions, and continues up to `most` while the budget lasts.
struct LoopPlan {
  std::int64_t warmup_iterations = 0;
  double warmup_s = 0;
  int least = 0;
  int most = 0;
  double budget_s = 0;
};

// This is the interface that gets timed. Copying and converting happen outside predict().
class LoadedModel {
 public:
  virtual ~LoadedModel() = default;

  // This may be called again between predictions. The model's state then carries over.
  virtual void set_inputs(InputValues inputs) = 0;
  virtual void predict() = 0;
  // Returns the outputs of the latest prediction.
  virtual std::vector<NamedTensor> outputs() = 0;
  // Returns what the probes measured in the latest prediction, in the order of the ops.
  virtual std::vector<Reading> readings() { return {}; }

  // Both return milliseconds. A model that runs in another process overrides them.
  virtual double time_prediction();
  virtual std::vector<double> time_loop(const LoopPlan& plan);
  // Runs last in a timed launch, so that the engine can add figures or replace them with better ones.
  virtual void add_figures(LaunchResult& /*result*/) {}
};

}  // namespace aneprof
