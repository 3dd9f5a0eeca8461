#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "server/launch/inspector.hpp"
#include "server/models/model_library.hpp"

namespace aneprof {

// Runs a worker, outside the queue, to write fallback reports. Each report lists the model's ops.
class FallbackAnalyser {
 public:
  FallbackAnalyser(const ModelLibrary& models, ModelStore& store, Inspector& inspector,
                   std::filesystem::path scratch)
      : models_(models), store_(store), inspector_(inspector), scratch_(std::move(scratch)) {}

  // These use the chip, the system, the function and the shapes of `wanted`.
  Fallback predict(const ModelDescription& model, const JobRequest& wanted);
  // Adds the shares of the other functions to a prediction, unless `wanted` chose its function.
  Fallback predict_with_other_functions(const ModelDescription& model, const JobRequest& wanted);
  // Checks the graph of each function that `wanted` covers. `adds_causes` is as for add_prediction().
  ModelCheck check_graph(const ModelDescription& model, const JobRequest& wanted, bool adds_causes);

  // `result` must have one measurement, which has a plan.
  Fallback explain(const JobResult& result, const JobRequest& request);

 private:
  Fallback analyse(LaunchRequest request);

  const ModelLibrary& models_;
  ModelStore& store_;
  Inspector& inspector_;
  std::filesystem::path scratch_;
};

// Throws Error(invalid_input) if a function is named that the model lacks.
void require_function(const ModelDescription& model, const std::optional<std::string>& function);

// Returns the function that `wanted` names, or else every function that takes its shapes. A model with just
// one has a single entry, which is empty.
std::vector<Omittable<std::string>> functions_covered(const ModelDescription& model,
                                                      const JobRequest& wanted);

}  // namespace aneprof
