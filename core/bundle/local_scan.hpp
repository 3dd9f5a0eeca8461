#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

#include "core/bundle/bundle.hpp"

namespace aneprof {

struct LocalModels {
  std::vector<Bundle> bundles;
  // Indexed by BundleFile::index.
  std::vector<std::filesystem::path> files;
  // Only those that were named outright. The daemon unpacks them.
  std::vector<std::filesystem::path> archives;
  // Those that were named by their ids.
  std::vector<Digest> stored;
};

// The model at `root`, or the models in that folder. Links are followed, since model caches are made of them.
// `on_folder` hears of each folder before it is read, and may refuse it by throwing.
using FolderListener = std::function<void(const std::filesystem::path&)>;
LocalModels scan_for_models(const std::filesystem::path& root, const FolderListener& on_folder = {});

// Those of several roots together, as a shell's wildcard gives them. A root may also be a stored model's id.
LocalModels scan_for_models(const std::vector<std::string>& roots);

// Throws invalid_path for a broken link, and for a pipe or a device, which could be read for ever.
std::int64_t size_of_regular_file(const std::filesystem::path& path);

}  // namespace aneprof
