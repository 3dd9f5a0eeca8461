#include "server/store/blob_store.hpp"

#include <fcntl.h>

#include "core/documents/error.hpp"
#include "core/system/platform.hpp"

namespace aneprof {

namespace fs = std::filesystem;

std::optional<Blob> BlobStore::find(const Digest& digest) const {
  std::error_code absent;
  const auto size = static_cast<std::int64_t>(fs::file_size(path_of(digest), absent));
  if (absent) return std::nullopt;
  return Blob{.digest = digest, .size_bytes = size};
}

Blob BlobStore::add_copy_of(const fs::path& file) const {
  IncomingBlob blob(*this);
  read_in_chunks(file, [&](std::string_view chunk) { blob.append(chunk); });
  return blob.commit();
}

IncomingBlob::IncomingBlob(const BlobStore& store)
    : store_(store),
      folder_(store.directory_.scratch()),
      file_(Descriptor::open(partial_path(), O_WRONLY | O_CREAT | O_EXCL, 0444)) {}

void IncomingBlob::append(std::string_view bytes) {
  file_.write_all(bytes);
  hash_.add(bytes);
  size_bytes_ += std::ssize(bytes);
}

Blob IncomingBlob::commit(const std::optional<Digest>& expected) {
  Blob blob{.digest = hash_.finish(), .size_bytes = size_bytes_};
  if (expected && blob.digest != *expected) {
    throw Error(ErrorCode::digest_mismatch,
                "The {} bytes that were sent have the digest {}, not {}. With curl, send a file with "
                "--upload-file or --data-binary, since -d drops bytes.",
                blob.size_bytes, blob.digest.text(), expected->text());
  }
  if (!store_.find(blob.digest)) {
    flush_to_disk(file_);
    // A rename would replace the file of an upload that just won, while a job may be linking to it.
    std::error_code error;
    fs::create_hard_link(partial_path(), store_.path_of(blob.digest), error);
    if (error && error != std::errc::file_exists) throw std::system_error(error, "Cannot store a blob");
  }
  flush_to_disk(Descriptor::open(store_.directory_.blobs(), O_RDONLY));
  return blob;
}

}  // namespace aneprof
