#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

#include "core/bundle/bundle.hpp"

namespace aneprof {

struct LocalModels {
  std::vector<Bundle> bundles;
  // BundleFile::index is an index into this list.
  std::vector<std::filesystem::path> files;
  // An archive is listed only if it was itself given as a root. The daemon unpacks it.
  std::vector<std::filesystem::path> archives;
  // These are the stored models that were given by id.
  std::vector<Digest> stored;
};

// Finds the model at `root`, or the models in that folder. Follows links, since model caches consist of them.
// `on_folder` is called before each folder is read, and may refuse the folder by throwing.
using FolderListener = std::function<void(const std::filesystem::path&)>;
LocalModels scan_for_models(const std::filesystem::path& root, const FolderListener& on_folder = {});

// Scans several roots, such as a shell wildcard expands to. A root may also be a stored model's id.
LocalModels scan_for_models(const std::vector<std::string>& roots);

// Throws invalid_path for a broken link, and for a pipe or a device, which could be read for ever.
std::int64_t size_of_regular_file(const std::filesystem::path& path);

}  // namespace aneprof
