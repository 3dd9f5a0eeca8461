#pragma once

#include <filesystem>
#include <optional>

#include "core/documents/model.hpp"

namespace aneprof::iree {

// For an .mlir or a .tflite, which is described as it is imported. Nothing for any other format.
std::optional<ModelDescription> describe(const std::filesystem::path& path, ModelFormat format);

}  // namespace aneprof::iree
