#include "server/store/local_blobs.hpp"

#include <fcntl.h>

#include "core/system/platform.hpp"

namespace aneprof {

namespace fs = std::filesystem;

LocalBlobs::LocalBlobs(const DataDirectory& directory, Leases& leases, std::int64_t min_free_bytes)
    : BlobStore(directory.scratch(), min_free_bytes), folder_(directory.blobs()), leases_(leases) {
  fs::create_directories(folder_);
}

std::optional<Blob> LocalBlobs::find(const Digest& digest) const {
  Blob blob{.digest = digest};
  const bool exists = leases_.renew_if(digest, [&] {
    std::error_code absent;
    blob.size_bytes = static_cast<std::int64_t>(fs::file_size(path_of(digest), absent));
    return !absent;
  });
  return exists ? std::optional(blob) : std::nullopt;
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
    // Its lease keeps clean-up away while it is read.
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
  // Freeing a large file takes a while. Held open, it is freed after the leases are unlocked.
  const Descriptor held = Descriptor::open(path, O_RDONLY);
  return leases_.unless_renewed(digest, cutoff, [&] { fs::remove(path); }) ? std::optional(size)
                                                                           : std::nullopt;
}

void LocalBlobs::keep(const Blob& blob, const fs::path& file) const {
  leases_.renew_if(blob.digest, [] { return true; });
  if (!find(blob.digest)) {
    flush_to_disk(Descriptor::open(file, O_RDONLY));
    // A rename would replace the file of an upload that just won, while a job may be linking to it.
    std::error_code error;
    fs::create_hard_link(file, path_of(blob.digest), error);
    if (error && error != std::errc::file_exists) throw std::system_error(error, "Cannot store a blob");
  }
  flush_to_disk(Descriptor::open(folder_, O_RDONLY));
}

}  // namespace aneprof
