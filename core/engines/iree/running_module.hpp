#pragma once

#include <memory>

#include "core/engines/loaded_model.hpp"

namespace aneprof::iree {

// A cold or prime launch compiles the module first. Each use of the module runs an IREE tool as a process.
std::unique_ptr<LoadedModel> load_module(const LaunchRequest& request);

}  // namespace aneprof::iree
