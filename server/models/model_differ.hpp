#pragma once

#include <filesystem>

#include "server/launch/inspector.hpp"
#include "server/models/model_library.hpp"

namespace aneprof {

struct DiffOutcome {
  ModelDiff diff;
  std::vector<OpPair> op_pairs;
};

// Runs a worker, outside the queue, to compare two stored models.
class ModelDiffer {
 public:
  ModelDiffer(const ModelLibrary& models, ModelStore& store, Inspector& inspector,
              std::filesystem::path scratch)
      : models_(models), store_(store), inspector_(inspector), scratch_(std::move(scratch)) {}

  // The whole models are compared. The chip and the function are for predicting where the ops run.
  DiffOutcome diff(const ModelDescription& base, const ModelDescription& candidate, Chip chip,
                   const std::optional<std::string>& function);

 private:
  const ModelLibrary& models_;
  ModelStore& store_;
  Inspector& inspector_;
  std::filesystem::path scratch_;
};

}  // namespace aneprof
