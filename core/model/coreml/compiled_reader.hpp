#pragma once

#include <filesystem>

#include "core/model/coreml/coreml_model.hpp"

namespace aneprof {

// Reads an .mlmodelc. Its interface comes from coremldata.bin, or else from metadata.json, or else from
// model.mil.
CoreMlModel read_compiled_model(const std::filesystem::path& folder);

}  // namespace aneprof
