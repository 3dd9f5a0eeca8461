#pragma once

#include <filesystem>
#include <optional>

#include "core/documents/model.hpp"

namespace aneprof::coreai {

// Returns nullopt for any format but .aimodel and .aimodelc.
std::optional<ModelDescription> describe(const std::filesystem::path& path, ModelFormat format);

}  // namespace aneprof::coreai
