#pragma once

#include <filesystem>
#include <string_view>

#include "core/documents/model.hpp"

namespace aneprof {

// The .mlmodel file that a package's manifest names as its root.
std::filesystem::path root_model_of(const std::filesystem::path& package);

// Xcode keeps what was typed into it in two JSON files beside the root model.
void apply_edited_metadata(const std::filesystem::path& directory, ModelDescription& description);

// A model with no weights has an empty folder for them. Storing a package keeps only its files, and Core ML
// refuses one that lacks anything in its manifest.
void restore_empty_folders(const std::filesystem::path& package);

// Names the file in a reader's error. `expected` is such as "an ONNX model".
Error damage_of(std::string_view label, std::string_view expected, const Error& cause);

}  // namespace aneprof
