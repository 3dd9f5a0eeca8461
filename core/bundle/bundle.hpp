#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/documents/model.hpp"

// Tells from file names alone which files make up a model. Nothing here opens a model.
namespace aneprof {

struct BundleFile {
  // The path is relative to the bundle, and is empty if the file is itself the model.
  std::string path;
  // This is the file's index in the list of paths that was searched.
  std::size_t index = 0;
};

struct Bundle {
  std::string name;
  ModelFormat format = ModelFormat::mlpackage;
  std::vector<BundleFile> files;
};

// Returns whether the file is metadata that Finder or a macOS archiver leaves beside real files.
bool is_finder_litter(std::string_view file_name);

// Returns the format that the extension of a file or folder stands for, or null if there is none.
std::optional<ModelFormat> format_of_name(const std::string& file_name);

// Returns the name of an archive's contents, such as "a.mlpackage" for a.mlpackage.zip, or null for any other
// file. A single file with a folder format's extension can only be an archive.
std::optional<std::string> contents_name_of_archive(const std::string& file_name);

// Finds the models among `paths`, which are relative to a folder called `root_name` that may itself be a
// model. A lone empty path stands for a single file called `root_name`. Throws if there is no model.
std::vector<Bundle> find_bundles(const std::string& root_name, const std::vector<std::string>& paths);

// Returns whether the path, inside an .mlpackage or an .mlmodelc, is that of a file of weights.
bool is_weight_file(const std::string& path);

}  // namespace aneprof
