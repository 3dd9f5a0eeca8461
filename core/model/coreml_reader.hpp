#pragma once

#include <filesystem>
#include <vector>

#include "core/model/graph.hpp"

namespace aneprof {

struct CoreMlModel {
  // The type, the metadata and the interface.
  ModelDescription description;
  // One for an ML Program, one for each such stage of a pipeline, and otherwise none.
  std::vector<Program> programs;
  // What "@model_path" stands for.
  std::filesystem::path directory;
};

// Reads an .mlpackage or an .mlmodel, but not its weights.
CoreMlModel read_coreml_model(const std::filesystem::path& path, ModelFormat format);

}  // namespace aneprof
