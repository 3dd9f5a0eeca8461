#pragma once

#include <filesystem>
#include <optional>

#include "core/documents/model.hpp"

namespace aneprof::iree {

// Describes an .mlir or .tflite model from its imported MLIR. Returns nullopt for any other format.
std::optional<ModelDescription> describe(const std::filesystem::path& path, ModelFormat format);

}  // namespace aneprof::iree
