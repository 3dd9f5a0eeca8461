#include "server/store/blobs/local_blobs.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include "core/system/platform.hpp"

namespace aneprof {

namespace fs = std::filesystem;

LocalBlobs::LocalBlobs(const DataDirectory& directory, Leases& leases, std::int64_t min_free_bytes,
                       std::function<void()> pause)
    : BlobStore(directory.scratch(), min_free_bytes),
      folder_(directory.blobs()),
      leases_(leases),
      pause_(std::move(pause)) {
  fs::create_directories(folder_);
}

std::optional<Blob> LocalBlobs::find(const Digest& digest) const {
  Blob blob{.digest = digest};
  const bool exists = leases_.renew_if(digest, [&] {
    std::error_code absent;
    blob.size_bytes = static_cast<std::int64_t>(fs::file_size(path_of(digest), absent));
    return !absent;
  });
  return exists && is_sound(digest) ? std::optional(blob) : std::nullopt;
}

LocalFile LocalBlobs::fetch(const Digest& digest) const {
  if (!is_sound(digest)) throw lost_blob(digest);
  return {.path = path_of(digest), .pin = checks_.use(digest, path_of(digest))};
}

bool LocalBlobs::is_sound(const Digest& digest) const {
  const fs::path path = path_of(digest);
  if (checks_.is_sound(digest, path, pause_)) return true;
  checks_.forget(digest);
  // The second check spares a good copy that an upload has put there meanwhile.
  if (fs::exists(path) && !checks_.is_sound(digest, path, pause_) && fs::remove(path))
    spdlog::error("The stored file {} was damaged, and has been removed. Check the disk", digest.text());
  return fs::exists(path);
}

std::vector<StoredBlob> LocalBlobs::list() const {
  std::vector<StoredBlob> blobs;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const std::optional<Digest> digest = Digest::of_file_name(entry.path().filename().native());
    if (!digest) continue;
    try {
      blobs.push_back(
          {.blob = {.digest = *digest, .size_bytes = static_cast<std::int64_t>(entry.file_size())},
           .stored_at = last_change_of(entry.path())});
    } catch (const fs::filesystem_error& error) {
      if (error.code() != std::errc::no_such_file_or_directory) throw;
    }
  }
  return blobs;
}

std::optional<Blob> LocalBlobs::find_like(std::int64_t size_bytes, const Digest& start) const {
  for (const StoredBlob& stored : list()) {
    const Digest& digest = stored.blob.digest;
    // find() renews the file's lease, which keeps clean-up away while the file is read.
    if (stored.blob.size_bytes == size_bytes && find(digest) && digest_of_start(path_of(digest)) == start)
      return stored.blob;
  }
  return std::nullopt;
}

bool LocalBlobs::was_renewed_since(const Digest& digest, Timestamp cutoff) const {
  return !leases_.unless_renewed(digest, cutoff, [] {});
}

std::optional<std::int64_t> LocalBlobs::remove(const Digest& digest, Timestamp cutoff) const {
  const fs::path path = path_of(digest);
  if (!fs::exists(path)) return std::nullopt;
  const auto size = static_cast<std::int64_t>(fs::file_size(path));

  if (!leases_.unless_renewed(digest, cutoff, [&] { fs::remove(path); })) return std::nullopt;
  checks_.forget(digest);
  return size;
}

void LocalBlobs::keep(const Blob& blob, const fs::path& file) const {
  leases_.renew_if(blob.digest, [] { return true; });
  // The stored copy is hashed again, since the sender may know of damage that the file's times do not show.
  checks_.forget(blob.digest);
  if (!find(blob.digest)) {
    flush_to_disk(Descriptor::open(file, O_RDONLY));
    // A rename would replace the file of an upload that finished first, while a job may be linking to it.
    std::error_code error;
    fs::create_hard_link(file, path_of(blob.digest), error);
    if (error && error != std::errc::file_exists) throw std::system_error(error, "Cannot store a blob");
    fs::remove(file);
    checks_.note_sound(blob.digest, path_of(blob.digest));
  }
  flush_to_disk(Descriptor::open(folder_, O_RDONLY));
}

}  // namespace aneprof
