#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "core/bundle/bundle.hpp"

namespace aneprof {

struct LocalFile {
  std::filesystem::path path;
  std::int64_t size_bytes = 0;
};

struct LocalModels {
  std::vector<Bundle> bundles;
  // Indexed by BundleFile::index.
  std::vector<LocalFile> files;
};

// The model at `root`, or the models in that folder. Links are followed, since model caches are made of them.
LocalModels scan_for_models(const std::filesystem::path& root);

}  // namespace aneprof
