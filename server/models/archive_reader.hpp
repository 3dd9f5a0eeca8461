#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "server/models/staged_files.hpp"
#include "server/runtime/limits.hpp"
#include "server/runtime/right_of_way.hpp"
#include "server/store/blobs/blob_store.hpp"

namespace aneprof {

// Reads a zip or a tar file straight into files that are named by their digests, so no name in it ever
// becomes a path on this machine. Each call refuses links, `..`, and contents over the limits on one model.
class ArchiveReader {
 public:
  // `name` is the archive's name in error messages.
  ArchiveReader(std::filesystem::path file, std::string name, const Limits& limits, RightOfWay& right_of_way)
      : file_(std::move(file)), name_(std::move(name)), limits_(limits), right_of_way_(right_of_way) {}

  // Returns the paths of the archive's files, without the metadata files that Finder adds.
  std::vector<std::string> list() const;
  std::vector<ManifestFile> unpack(const BlobStore& blobs, StagedFiles& staged) const;

 private:
  std::filesystem::path file_;
  std::string name_;
  const Limits& limits_;
  RightOfWay& right_of_way_;
};

}  // namespace aneprof
