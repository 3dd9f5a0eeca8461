#include "server/store/shared_files/shared_blobs.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include "core/system/uuid.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

constexpr std::int64_t chunk_size = std::int64_t{4} << 20;
// An upload updates `asked_at` at each chunk, so an upload that is silent for this long was abandoned.
constexpr double longest_upload_pause_s = 3600;

std::string read_chunk(const Descriptor& file) {
  std::string chunk(chunk_size, '\0');
  std::size_t filled = 0;
  while (const std::size_t count = file.read_some(std::span(chunk).subspan(filled)).size()) {
    filled += count;
  }
  chunk.resize(filled);
  return chunk;
}

Blob to_blob(const Row& row) {
  return {.digest = row["digest"].digest(), .size_bytes = row["size_bytes"].integer()};
}

}  // namespace

SharedBlobs::SharedBlobs(Database& database, const DataDirectory& directory,
                         const SharedFileSettings& settings, std::int64_t min_free_bytes,
                         TransferPauses pauses)
    : BlobStore(directory.scratch(), min_free_bytes),
      database_(database),
      in_database_(database),
      bucket_(settings.bucket.url.empty() ? nullptr : std::make_unique<Bucket>(settings.bucket)),
      cache_(directory.file_cache(), settings.max_cache_bytes),
      pauses_(std::move(pauses)) {
  // A wrong bucket is reported at start-up, rather than by the failure of each job.
  for (const Row& file :
       query("SELECT * FROM files WHERE place = 's3' AND is_whole = 1 AND chunks > 0 LIMIT 1")) {
    if (store_at("s3").get(file["id"].text(), 0).empty())
      throw Error(ErrorCode::invalid_request, "The lab's files are not in this bucket. Check --s3-url.");
  }
}

std::optional<Blob> SharedBlobs::find(const Digest& digest) const {
  const std::vector<Row> files =
      change("UPDATE files SET asked_at = ? WHERE digest = ? AND is_whole = 1 RETURNING digest, size_bytes",
             {Timestamp::now(), digest}, Durability::relaxed);
  return files.empty() ? std::nullopt : std::optional(to_blob(files.front()));
}

LocalFile SharedBlobs::fetch(const Digest& digest) const {
  if (std::optional<LocalFile> cached = cache_.find(digest, pauses_.while_fetching))
    return std::move(*cached);
  const std::vector<Row> files = query("SELECT * FROM files WHERE digest = ? AND is_whole = 1", {digest});
  if (files.empty()) throw lost_blob(digest);
  const Row& file = files.front();
  const Blob blob = to_blob(file);
  cache_.make_room_for(blob.size_bytes);
  require_room(blob.size_bytes);

  const TemporaryDirectory folder(scratch());
  const std::filesystem::path path = folder.path() / "blob";
  const Descriptor copy = Descriptor::open(path, O_WRONLY | O_CREAT | O_EXCL, 0444);
  if (!read_checked(file, [&](std::string_view bytes) { copy.write_all(bytes); })) throw lost_blob(digest);
  return cache_.add(blob, path);
}

bool SharedBlobs::read_checked(const Row& file, const std::function<void(std::string_view)>& take) const {
  Sha256 hash;
  for (std::int64_t number = 0; number < file["chunks"].integer(); ++number) {
    pauses_.while_fetching();
    const std::string bytes = store_at(file["place"].text()).get(file["id"].text(), number);
    hash.add(bytes);
    take(bytes);
  }
  if (hash.finish() == file["digest"].digest()) return true;
  spdlog::error("The stored file {} is damaged or missing in {}", file["digest"].text(),
                file["place"].text());
  // The file is marked like an interrupted upload, so that a new upload can take its place, and clean-up
  // removes it later.
  change("UPDATE files SET is_whole = 0, asked_at = ? WHERE id = ? AND is_whole = 1",
         {Timestamp::now(), file["id"]});
  return false;
}

std::vector<StoredBlob> SharedBlobs::list() const {
  std::vector<StoredBlob> blobs;
  for (const Row& file : query("SELECT digest, size_bytes, stored_at FROM files WHERE is_whole = 1")) {
    blobs.push_back({.blob = to_blob(file), .stored_at = file["stored_at"].time()});
  }
  return blobs;
}

std::optional<Blob> SharedBlobs::find_like(std::int64_t size_bytes, const Digest& start) const {
  const std::vector<Row> files =
      query("SELECT digest FROM files WHERE start_digest = ? AND size_bytes = ? AND is_whole = 1 LIMIT 1",
            {start, size_bytes});
  return files.empty() ? std::nullopt : find(files.front()["digest"].digest());
}

bool SharedBlobs::was_renewed_since(const Digest& digest, Timestamp cutoff) const {
  return !query("SELECT 1 FROM files WHERE digest = ? AND is_whole = 1 AND asked_at >= ?", {digest, cutoff})
              .empty();
}

std::optional<std::int64_t> SharedBlobs::remove(const Digest& digest, Timestamp cutoff) const {
  std::vector<Row> files;
  // write() takes the writers' lock, so no daemon can be saving a model that uses this file.
  database_.write([&](Connection& connection) {
    files = connection.query(
        R"sql(
        UPDATE files SET is_whole = 0, asked_at = 0 WHERE digest = ?1 AND is_whole = 1
        AND asked_at < ?2 AND NOT EXISTS (SELECT 1 FROM model_files WHERE digest = ?1) RETURNING *)sql",
        {digest, cutoff});
  });
  if (files.empty()) return std::nullopt;
  cache_.discard(digest);
  destroy(files);
  return files.front()["size_bytes"].integer();
}

void SharedBlobs::tidy() const {
  destroy(change("UPDATE files SET asked_at = 0 WHERE is_whole = 0 AND asked_at < ? RETURNING *",
                 {Timestamp::now().plus_seconds(-longest_upload_pause_s)}));
  // The cache may hold files that another daemon has removed from the store.
  std::set<Digest> stored;
  for (const StoredBlob& file : list()) {
    stored.insert(file.blob.digest);
  }
  cache_.keep_only(stored);
}

void SharedBlobs::require_fit_for_jobs() const {
  if (!bucket_ && !query("SELECT 1 FROM files WHERE place = 's3' AND is_whole = 1 LIMIT 1").empty())
    store_at("s3");
  try {
    require_room(0);
  } catch (const Error& error) {
    throw Error(error.code(), "Its disk has less than --min-free-bytes free.");
  }
}

void SharedBlobs::keep(const Blob& blob, const std::filesystem::path& file) const {
  // Someone who sends a file again may know that it is damaged, so the stored one is read back.
  for (const Row& stored : query("SELECT * FROM files WHERE digest = ? AND is_whole = 1", {blob.digest})) {
    read_checked(stored, [](std::string_view /*bytes*/) {});
  }
  if (!find(blob.digest)) send({.blob = blob, .stored_at = Timestamp::now()}, file);
  cache_.add(blob, file);
}

void SharedBlobs::send(const StoredBlob& stored, const std::filesystem::path& file) const {
  const Blob& blob = stored.blob;
  const std::string id = new_uuid();
  const ChunkStore& store = store_at(bucket_ ? "s3" : in_database_.place());
  const std::int64_t chunks = (blob.size_bytes + chunk_size - 1) / chunk_size;
  change(
      R"sql(
        INSERT INTO files (id, digest, start_digest, size_bytes, place, chunks, stored_at, asked_at)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING)sql",
      {id, blob.digest, digest_of_start(file), blob.size_bytes, store.place(), chunks, stored.stored_at,
       Timestamp::now()});
  const Descriptor source = Descriptor::open(file, O_RDONLY);
  Sha256 hash;
  for (std::int64_t number = 0; number < chunks; ++number) {
    if (number > 0) {
      pauses_.while_sending();
      change("UPDATE files SET asked_at = ? WHERE id = ? AND asked_at > 0", {Timestamp::now(), id},
             Durability::relaxed);
    }
    std::string bytes = read_chunk(source);
    hash.add(bytes);
    store.put(id, number, std::move(bytes));
  }
  const bool is_sound = hash.finish() == blob.digest;
  if (is_sound && mark_whole(id, blob.digest)) return;
  destroy(query("SELECT * FROM files WHERE id = ?", {id}));
  if (!is_sound)
    throw Error(ErrorCode::digest_mismatch, "{:?} is damaged: its bytes have another digest.", file.string());
}

bool SharedBlobs::mark_whole(const std::string& id, const Digest& digest) const {
  std::optional<Row> whole;
  database_.write([&](Connection& connection) {
    whole = connection.query_one("SELECT id FROM files WHERE digest = ? AND is_whole = 1", {digest});
    if (whole) return;
    whole = connection.query_one(
        "UPDATE files SET is_whole = 1, asked_at = ? WHERE id = ? AND asked_at > 0 RETURNING id",
        {Timestamp::now(), id});
  });
  if (!whole) throw Error(ErrorCode::store_unavailable, "The upload paused for too long. Send it again.");
  return (*whole)["id"].text() == id;
}

void SharedBlobs::destroy(const std::vector<Row>& files) const {
  for (const Row& file : files) {
    store_at(file["place"].text()).remove(file["id"].text(), file["chunks"].integer());
    change("DELETE FROM files WHERE id = ?", {file["id"]});
  }
}

const ChunkStore& SharedBlobs::store_at(const std::string& place) const {
  if (place == in_database_.place()) return in_database_;
  if (!bucket_)
    throw Error(ErrorCode::internal, "The lab keeps files in a bucket, and this daemon has no --s3-url.");
  return *bucket_;
}

std::vector<Row> SharedBlobs::query(const std::string& sql, const SqlValues& parameters) const {
  std::vector<Row> rows;
  database_.read([&](Connection& connection) { rows = connection.query(sql, parameters); });
  return rows;
}

std::vector<Row> SharedBlobs::change(const std::string& sql, const SqlValues& parameters,
                                     Durability durability) const {
  std::vector<Row> rows;
  database_.change_rows([&](Connection& connection) { rows = connection.query(sql, parameters); },
                        durability);
  return rows;
}

}  // namespace aneprof
