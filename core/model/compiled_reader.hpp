#pragma once

#include <filesystem>

#include "core/documents/model.hpp"

namespace aneprof {

// The type, the metadata and the interface of an .mlmodelc, from its coremldata.bin. Its ops are not read.
ModelDescription read_compiled_model(const std::filesystem::path& folder);

}  // namespace aneprof
