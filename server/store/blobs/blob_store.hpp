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

// Names a stored file on this machine's disk. The file stays there for as long as this object lives.
struct LocalFile {
  std::filesystem::path path;
  std::shared_ptr<void> pin;
};

// Returns the error for a stored file that is missing, or was dropped because it was damaged.
Error lost_blob(const Digest& digest);

// Stores read-only files, each named by the digest of its bytes.
class BlobStore {
 public:
  BlobStore(std::filesystem::path scratch, std::int64_t min_free_bytes)
      : scratch_(std::move(scratch)), min_free_bytes_(min_free_bytes) {}
  BlobStore(const BlobStore&) = delete;
  BlobStore& operator=(const BlobStore&) = delete;
  virtual ~BlobStore() = default;

  // Renews the file's lease. A file that is found damaged counts as absent, so that a client sends it again.
  virtual std::optional<Blob> find(const Digest& digest) const = 0;
  // This call may have to download the file. Throws missing_blob if the file is missing or damaged.
  virtual LocalFile fetch(const Digest& digest) const = 0;
  Blob add_copy_of(const std::filesystem::path& file) const;
  // Moves in a scratch file that has just been hashed. When it returns, the blob outlasts a power cut.
  virtual void keep(const Blob& blob, const std::filesystem::path& file) const = 0;

  virtual std::vector<StoredBlob> list() const = 0;
  // Returns a blob that has this size, and whose `digest_of_start` is `start`.
  virtual std::optional<Blob> find_like(std::int64_t size_bytes, const Digest& start) const = 0;
  virtual bool was_renewed_since(const Digest& digest, Timestamp cutoff) const = 0;
  // Returns the file's size, or null if the file is missing or its lease was renewed since `cutoff`.
  virtual std::optional<std::int64_t> remove(const Digest& digest, Timestamp cutoff) const = 0;
  // Removes what interrupted transfers have left behind.
  virtual void tidy() const {}
  // Throws if a job could not get its files.
  virtual void require_fit_for_jobs() const {}
  // Returns whether this machine is low on disk space, and removing blobs would help.
  virtual bool crowds_the_disk() const { return false; }

  std::int64_t free_bytes() const;
  // Throws disk_full if writing `bytes` more would leave too little space free.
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

// Receives the bytes of a new blob. The blob enters the store whole or not at all.
class IncomingBlob {
 public:
  explicit IncomingBlob(const BlobStore& store);

  void append(std::string_view bytes);
  // Returns the digest and size, for BlobStore::keep(). Throws if the bytes do not have the expected digest.
  Blob finish(const std::optional<Digest>& expected = std::nullopt);
  // Returns the file that holds the bytes until BlobStore::keep() moves them.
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
  // This member is last, so that the hashing thread ends before the other members are destroyed.
  std::future<void> hashing_;
};

}  // namespace aneprof
