#pragma once

#include <filesystem>

#include "core/documents/model.hpp"

namespace aneprof {

// Fills in everything but the id, the name and the size, which the daemon knows without opening the model.
ModelDescription describe_model(const std::filesystem::path& path, ModelFormat format);

}  // namespace aneprof
