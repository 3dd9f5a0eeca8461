#pragma once

#include <filesystem>
#include <string_view>

#include "core/documents/model.hpp"

namespace aneprof {

// Returns the .mlmodel file that a package's manifest names as its root.
std::filesystem::path root_model_of(const std::filesystem::path& package);

// Applies the metadata that was edited in Xcode, which keeps it in two JSON files beside the root model.
void apply_edited_metadata(const std::filesystem::path& directory, ModelDescription& description);

// A model with no weights has an empty folder for them. Storing a package keeps only its files, and Core ML
// refuses a package that lacks anything that its manifest lists.
void restore_empty_folders(const std::filesystem::path& package);

// Adds the file's name to a reader's error. `expected` is a phrase such as "an ONNX model".
Error damage_of(std::string_view label, std::string_view expected, const Error& cause);

}  // namespace aneprof
