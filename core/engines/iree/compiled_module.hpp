#pragma once

#include <filesystem>
#include <string>

#include "core/engines/iree/tools.hpp"
#include "core/protocol/launch.hpp"

namespace aneprof::iree {

constexpr const char* module_name = "module.vmfb";

struct Imported {
  // The path is relative to the workshop's folder.
  std::string file;
  Omittable<double> milliseconds;
};

// Copies the model into the workshop's folder, and converts it to MLIR text.
Imported import_model(const std::filesystem::path& model, ModelFormat format, Workshop& workshop);

// Compiles the module into the workshop's folder. Returns the import and compile times and the module's size.
Breakdown compile_module(const LaunchRequest& request, Workshop& workshop);

// Returns the path of the MLIR file that the module was compiled from.
std::filesystem::path source_of_module(const Workshop& workshop);

}  // namespace aneprof::iree
