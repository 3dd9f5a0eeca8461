#pragma once

#include <filesystem>
#include <string>
#include <unordered_map>

#include "core/model/dataflow/model_flow.hpp"

namespace aneprof {

// Says where an op comes from in the code that was converted.
struct OpOrigin {
  // This is the PyTorch module, or empty if it is unknown.
  std::string module;
  bool is_added_by_converter = false;
};

using OpOrigins = std::unordered_map<const Operation*, OpOrigin>;

// Uses the scopes that the Python client puts into a package. Without them, it goes by the weights' names.
OpOrigins find_op_origins(const ModelFlow& stages, const std::filesystem::path& model_path);

}  // namespace aneprof
