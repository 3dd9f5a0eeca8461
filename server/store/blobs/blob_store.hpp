#pragma once

#include <filesystem>
#include <future>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "core/documents/model.hpp"
#include "core/system/descriptor.hpp"
#include "core/system/files.hpp"
#include "core/system/sha256.hpp"
#include "core/values/error.hpp"

namespace aneprof {

struct StoredBlob {
  Blob blob;
  Timestamp stored_at;
};

// A stored file on this machine's disk. It stays there for as long as this lives.
struct LocalFile {
  std::filesystem::path path;
  std::shared_ptr<void> pin;
};

// For a stored file that has gone, or was dropped because it was damaged.
Error lost_blob(const Digest& digest);

// Read-only files, each named by the digest of its bytes.
class BlobStore {
 public:
  BlobStore(std::filesystem::path scratch, std::int64_t min_free_bytes)
      : scratch_(std::move(scratch)), min_free_bytes_(min_free_bytes) {}
  BlobStore(const BlobStore&) = delete;
  BlobStore& operator=(const BlobStore&) = delete;
  virtual ~BlobStore() = default;

  // Renews its lease. A file that is found to be damaged counts as absent, so that a client sends it again.
  virtual std::optional<Blob> find(const Digest& digest) const = 0;
  // It may take as long as a download. Throws missing_blob if the file has gone or is damaged.
  virtual LocalFile fetch(const Digest& digest) const = 0;
  Blob add_copy_of(const std::filesystem::path& file) const;
  // Moves in a scratch file that has just been hashed. When it returns, the blob outlasts a power cut.
  virtual void keep(const Blob& blob, const std::filesystem::path& file) const = 0;

  virtual std::vector<StoredBlob> list() const = 0;
  // One of that size, and with that `digest_of_start`.
  virtual std::optional<Blob> find_like(std::int64_t size_bytes, const Digest& start) const = 0;
  virtual bool was_renewed_since(const Digest& digest, Timestamp cutoff) const = 0;
  // Returns its size, or nothing if it is gone or its lease was renewed.
  virtual std::optional<std::int64_t> remove(const Digest& digest, Timestamp cutoff) const = 0;
  // Removes what transfers that broke off have left.
  virtual void tidy() const {}
  // Throws if a job could not get its files.
  virtual void require_fit_for_jobs() const {}
  // Whether this machine's disk is low, and removing blobs would help.
  virtual bool crowds_the_disk() const { return false; }

  std::int64_t free_bytes() const;
  // Throws disk_full if that many more would leave too little free.
  void require_room(std::int64_t bytes) const;

 protected:
  const std::filesystem::path& scratch() const { return scratch_; }
  std::int64_t min_free_bytes() const { return min_free_bytes_; }

 private:
  friend class IncomingBlob;

  virtual void free_if_possible(std::int64_t /*bytes*/) const {}

  std::filesystem::path scratch_;
  std::int64_t min_free_bytes_;
};

// A blob that is being written. It enters the store whole or not at all.
class IncomingBlob {
 public:
  explicit IncomingBlob(const BlobStore& store);

  void append(std::string_view bytes);
  // Says what was written, for BlobStore::keep(). Throws if the bytes do not have the expected digest.
  Blob finish(const std::optional<Digest>& expected = std::nullopt);
  // Where the bytes are until they are kept.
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
