#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/model/graph/tensor.hpp"
#include "core/protocol/launch.hpp"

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

// Warms up until both the count and the time have passed. Then it times `least` predictions, and goes on to
// `most` while the budget lasts.
struct LoopPlan {
  std::int64_t warmup_iterations = 0;
  double warmup_s = 0;
  int least = 0;
  int most = 0;
  double budget_s = 0;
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

  // Both give milliseconds. A model that runs in another process has its own.
  virtual double time_prediction();
  virtual std::vector<double> time_loop(const LoopPlan& plan);
  // Last in a timed launch: what the engine knows besides, or better than, the result so far.
  virtual void add_figures(LaunchResult& /*result*/) {}
};

}  // namespace aneprof
