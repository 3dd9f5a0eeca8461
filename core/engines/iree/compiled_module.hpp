#pragma once

#include <filesystem>
#include <string>

#include "core/engines/iree/tools.hpp"
#include "core/protocol/launch.hpp"

namespace aneprof::iree {

constexpr const char* module_name = "module.vmfb";

struct Imported {
  // In the workshop.
  std::string file;
  Omittable<double> milliseconds;
};

// Copies the model into the workshop, and makes MLIR text of it.
Imported import_model(const std::filesystem::path& model, ModelFormat format, Workshop& workshop);

// Leaves the module in the workshop, and says what that took.
Breakdown compile_module(const LaunchRequest& request, Workshop& workshop);

// The MLIR that the module was compiled from.
std::filesystem::path source_of_module(const Workshop& workshop);

}  // namespace aneprof::iree
