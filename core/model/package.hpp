#pragma once

#include <filesystem>
#include <string_view>

#include "core/documents/error.hpp"

namespace aneprof {

// The .mlmodel file that a package's manifest names as its root.
std::filesystem::path root_model_of(const std::filesystem::path& package);

// A model with no weights has an empty folder for them. Storing a package keeps only its files, and Core ML
// refuses one that lacks anything in its manifest.
void restore_empty_folders(const std::filesystem::path& package);

// A clone made without Git LFS has a few lines of text in place of each large file.
void refuse_lfs_pointer(std::string_view bytes, std::string_view label);

}  // namespace aneprof
