#pragma once

#include <filesystem>

#include "core/documents/model.hpp"

namespace aneprof {

ModelDescription describe_onnx(const std::filesystem::path& path);

}  // namespace aneprof
