#pragma once

#include <memory>

#include "core/engines/loaded_model.hpp"

namespace aneprof::iree {

// A cold or prime launch compiles it first. Each use of it is then a process of one of IREE's tools.
std::unique_ptr<LoadedModel> load_module(const LaunchRequest& request);

}  // namespace aneprof::iree
