#pragma once

#include <functional>
#include <memory>

#include "server/store/blobs/blob_store.hpp"
#include "server/store/blobs/data_directory.hpp"
#include "server/store/shared_files/bucket.hpp"
#include "server/store/shared_files/file_cache.hpp"
#include "server/store/shared_files/postgres_chunks.hpp"

namespace aneprof {

struct SharedFileSettings {
  BucketAddress bucket;
  std::int64_t max_cache_bytes = std::int64_t{20} << 30;
};

// These callbacks run between chunks, so that a transfer can keep out of a measurement's way.
struct TransferPauses {
  std::function<void()> while_sending = [] {};
  std::function<void()> while_fetching = [] {};
};

// Stores the blobs of a fleet. The database lists them. Their chunks go to the bucket if there is one, and
// otherwise to the database too.
class SharedBlobs final : public BlobStore {
 public:
  SharedBlobs(Database& database, const DataDirectory& directory, const SharedFileSettings& settings,
              std::int64_t min_free_bytes, TransferPauses pauses = {});

  std::optional<Blob> find(const Digest& digest) const override;
  LocalFile fetch(const Digest& digest) const override;
  void keep(const Blob& blob, const std::filesystem::path& file) const override;
  std::vector<StoredBlob> list() const override;
  std::optional<Blob> find_like(std::int64_t size_bytes, const Digest& start) const override;
  bool was_renewed_since(const Digest& digest, Timestamp cutoff) const override;
  std::optional<std::int64_t> remove(const Digest& digest, Timestamp cutoff) const override;
  void tidy() const override;
  void require_fit_for_jobs() const override;

  // Stores a file without a copy in the cache. Throws if the file does not have the digest in `stored`.
  void send(const StoredBlob& stored, const std::filesystem::path& file) const;

 private:
  void free_if_possible(std::int64_t bytes) const override { cache_.free_up_to(bytes); }

  const ChunkStore& store_at(const std::string& place) const;
  // Passes each chunk to `take`. If the digest does not match, marks the file as not whole and returns false.
  bool read_checked(const Row& file, const std::function<void(std::string_view)>& take) const;
  // Returns false if another upload of that digest came first.
  bool mark_whole(const std::string& id, const Digest& digest) const;
  // Deletes the files' chunks and rows. The rows come from `files`, and must not be marked as whole.
  void destroy(const std::vector<Row>& files) const;
  std::vector<Row> query(const std::string& sql, const SqlValues& parameters = {}) const;
  std::vector<Row> change(const std::string& sql, const SqlValues& parameters,
                          Durability durability = Durability::acknowledged) const;

  Database& database_;
  PostgresChunks in_database_;
  std::unique_ptr<Bucket> bucket_;
  mutable FileCache cache_;
  TransferPauses pauses_;
};

}  // namespace aneprof
