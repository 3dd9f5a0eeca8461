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

  Fallback predict(const ModelDescription& model, Chip chip, const std::optional<std::string>& function);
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

}  // namespace aneprof
