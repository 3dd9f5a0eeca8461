#pragma once

#include <filesystem>
#include <future>
#include <optional>
#include <string_view>
#include <vector>

#include "core/documents/model.hpp"
#include "core/system/descriptor.hpp"
#include "core/system/files.hpp"
#include "core/system/sha256.hpp"
#include "server/store/data_directory.hpp"
#include "server/store/leases.hpp"

namespace aneprof {

struct StoredBlob {
  Blob blob;
  Timestamp stored_at;
};

// Read-only files, each named by the digest of its bytes.
class BlobStore {
 public:
  BlobStore(const DataDirectory& directory, Leases& leases, std::int64_t min_free_bytes)
      : directory_(directory), leases_(leases), min_free_bytes_(min_free_bytes) {}

  // Renews its lease.
  std::optional<Blob> find(const Digest& digest) const;
  std::filesystem::path path_of(const Digest& digest) const { return directory_.blobs() / digest.hex(); }
  Blob add_copy_of(const std::filesystem::path& file) const;

  std::vector<StoredBlob> list() const;
  // One of that size, and with that `digest_of_start`.
  std::optional<Blob> find_like(std::int64_t size_bytes, const Digest& start) const;
  // Returns its size, or nothing if it is gone or its lease was renewed.
  std::optional<std::int64_t> remove(const Digest& digest, Timestamp cutoff) const;

  std::int64_t free_bytes() const;
  bool is_low_on_disk() const { return free_bytes() < min_free_bytes_; }
  // Throws disk_full if that many more would leave too little free.
  void require_room(std::int64_t bytes) const;

 private:
  friend class IncomingBlob;

  const DataDirectory& directory_;
  Leases& leases_;
  std::int64_t min_free_bytes_;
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
  void finish_hashing();
  void hash_up_to(std::int64_t end);

  const BlobStore& store_;
  TemporaryDirectory folder_;
  Descriptor file_;
  Sha256 hash_;
  std::int64_t size_bytes_ = 0;
  std::int64_t hashed_bytes_ = 0;
  std::int64_t stretch_end_ = 0;
  // Last, so that it ends before the rest goes.
  std::future<void> hashing_;
};

}  // namespace aneprof
