#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "server/launch/inspector.hpp"
#include "server/models/model_library.hpp"

namespace aneprof {

// Has a worker write fallback reports, outside the queue. Each lists its ops.
class FallbackAnalyser {
 public:
  FallbackAnalyser(const ModelLibrary& models, ModelStore& store, Inspector& inspector,
                   std::filesystem::path scratch)
      : models_(models), store_(store), inspector_(inspector), scratch_(std::move(scratch)) {}

  Fallback predict(const ModelDescription& model, Chip chip, const std::optional<std::string>& function);
  // From a result whose one measurement has a plan.
  Fallback explain(const JobResult& result, const JobRequest& request);

 private:
  Fallback analyse(LaunchRequest request);

  const ModelLibrary& models_;
  ModelStore& store_;
  Inspector& inspector_;
  std::filesystem::path scratch_;
};

}  // namespace aneprof
