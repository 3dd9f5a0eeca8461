#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/documents/model.hpp"

// Tells from file names alone which files make up a model. Nothing here opens a model.
namespace aneprof {

struct BundleFile {
  // Inside the bundle. Empty for the file that is itself the model.
  std::string path;
  // Where the file stands in the list that was searched.
  std::size_t index = 0;
};

struct Bundle {
  std::string name;
  ModelFormat format = ModelFormat::mlpackage;
  std::vector<BundleFile> files;
};

// What Finder and macOS's archivers leave beside real files.
bool is_finder_litter(std::string_view file_name);

// The format that a file's or a folder's extension claims.
std::optional<ModelFormat> format_of_name(const std::string& file_name);

// What an archive's contents are called, such as "a.mlpackage" for a.mlpackage.zip. Nothing for any other
// file. One file with a folder format's extension can only be an archive.
std::optional<std::string> contents_name_of_archive(const std::string& file_name);

// The models among `paths`, which are relative to a folder called `root_name`; that folder may be a model
// itself. One empty path stands for a single file of that name. Throws if there is no model.
std::vector<Bundle> find_bundles(const std::string& root_name, const std::vector<std::string>& paths);

}  // namespace aneprof
