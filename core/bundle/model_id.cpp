#include "core/bundle/model_id.hpp"

#include <algorithm>

#include "core/system/sha256.hpp"

namespace aneprof {

Digest model_id(std::vector<ManifestFile> files) {
  if (files.size() == 1 && files.front().path.empty()) return files.front().digest;
  std::ranges::sort(files, {}, &ManifestFile::path);
  Sha256 hash;
  for (const ManifestFile& file : files) {
    hash.add(file.path + '\0' + file.digest.text() + '\n');
  }
  return hash.finish();
}

}  // namespace aneprof
