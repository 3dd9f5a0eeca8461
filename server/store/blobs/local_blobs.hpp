#pragma once

#include "server/store/blobs/blob_store.hpp"
#include "server/store/blobs/data_directory.hpp"
#include "server/store/blobs/file_checks.hpp"
#include "server/store/blobs/leases.hpp"

namespace aneprof {

// Keeps the blobs of a standalone daemon in its data folder.
class LocalBlobs final : public BlobStore {
 public:
  // `pause` is called between the pieces of a file that is being checked.
  LocalBlobs(
      const DataDirectory& directory, Leases& leases, std::int64_t min_free_bytes,
      std::function<void()> pause = [] {});

  std::optional<Blob> find(const Digest& digest) const override;
  // The file's lease, and not the returned pin, keeps clean-up from removing it.
  LocalFile fetch(const Digest& digest) const override;
  void keep(const Blob& blob, const std::filesystem::path& file) const override;
  std::vector<StoredBlob> list() const override;
  std::optional<Blob> find_like(std::int64_t size_bytes, const Digest& start) const override;
  bool was_renewed_since(const Digest& digest, Timestamp cutoff) const override;
  std::optional<std::int64_t> remove(const Digest& digest, Timestamp cutoff) const override;
  bool crowds_the_disk() const override { return free_bytes() < min_free_bytes(); }

 private:
  // Removes the file if it is damaged.
  bool is_sound(const Digest& digest) const;
  std::filesystem::path path_of(const Digest& digest) const { return folder_ / digest.hex(); }

  std::filesystem::path folder_;
  Leases& leases_;
  std::function<void()> pause_;
  mutable FileChecks checks_;
};

}  // namespace aneprof
