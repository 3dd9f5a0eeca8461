#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/check/graph_check.hpp"

namespace aneprof {

// Holds what one set of inputs gave in float32, and with every float16 value rounded.
struct SimulatedSample {
  // This is a phrase such as "random inputs".
  std::string title;
  std::vector<Reading> wide;
  std::vector<Reading> rounded;
  // This is a sentence on what is wrong with the rounded outputs, or empty if they are right.
  std::string harm;
  bool has_non_finite_outputs = false;
  bool is_wrong_in_float32_too = false;
};

// Plans the probes of a simulated run, and then names the ops at fault from their readings.
class RunCheck {
 public:
  RunCheck(const ModelFlow& stages, const OpOrigins& origins, const LaunchRequest& request);

  std::vector<Probe> probes_of(const std::string& stage, const Operation& operation) const;
  void add(const SimulatedSample& sample);
  // Made-up inputs may be unlike any real ones. So a fault is an error only on real inputs, or if it makes
  // the outputs NaN or infinite on every one of the made-up inputs.
  std::vector<CheckFinding> finish(bool has_real_inputs) &&;

 private:
  struct WatchedOp {
    const Node* node = nullptr;
    std::vector<const Rule*> rules;
    std::vector<const Rule*> reported;
  };

  WatchedOp& op_of(const Reading& reading) { return ops_.at({reading.stage, reading.op_name}); }
  CheckFinding* report(const Rule& rule, WatchedOp& op, const std::string& found);

  std::map<std::pair<std::string, std::string>, WatchedOp> ops_;
  FindingList findings_;
  std::vector<CheckFinding*> of_wrong_outputs_;
  bool is_always_non_finite_ = true;
};

}  // namespace aneprof
