#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "core/documents/model.hpp"
#include "core/system/descriptor.hpp"
#include "core/system/files.hpp"
#include "core/system/sha256.hpp"
#include "server/store/data_directory.hpp"

namespace aneprof {

// Read-only files, each named by the digest of its bytes.
class BlobStore {
 public:
  explicit BlobStore(const DataDirectory& directory) : directory_(directory) {}

  std::optional<Blob> find(const Digest& digest) const;
  std::filesystem::path path_of(const Digest& digest) const { return directory_.blobs() / digest.hex(); }
  Blob add_copy_of(const std::filesystem::path& file) const;

 private:
  friend class IncomingBlob;

  const DataDirectory& directory_;
};

// A blob that is being written. It enters the store whole or not at all.
class IncomingBlob {
 public:
  explicit IncomingBlob(const BlobStore& store);

  void append(std::string_view bytes);
  // Throws, and stores nothing, if the bytes do not have the expected digest.
  Blob commit(const std::optional<Digest>& expected = std::nullopt);
  // Where the bytes are until then.
  std::filesystem::path partial_path() const { return folder_.path() / "blob"; }

 private:
  const BlobStore& store_;
  TemporaryDirectory folder_;
  Descriptor file_;
  Sha256 hash_;
  std::int64_t size_bytes_ = 0;
};

}  // namespace aneprof
