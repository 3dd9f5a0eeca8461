#include "server/store/blobs/blob_store.hpp"

#include <fcntl.h>

#include <algorithm>

#include "core/system/platform.hpp"
#include "core/values/error.hpp"

namespace aneprof {

namespace fs = std::filesystem;

Error lost_blob(const Digest& digest) {
  return {ErrorCode::missing_blob,
          "The stored file {} was damaged or has been removed. Send its model again.", digest.text()};
}

std::int64_t BlobStore::free_bytes() const {
  return static_cast<std::int64_t>(fs::space(scratch_).available);
}

void BlobStore::require_room(std::int64_t bytes) const {
  std::int64_t free = free_bytes();
  if (free - bytes >= min_free_bytes_) return;
  free_if_possible(min_free_bytes_ - (free - bytes));
  free = free_bytes();
  if (free - bytes >= min_free_bytes_) return;
  throw Error(
      ErrorCode::disk_full,
      "The daemon's disk has {} bytes free, and this would leave less than {} (--min-free-bytes). Try again "
      "once there is room. An admin can delete models.",
      free, min_free_bytes_);
}

Blob BlobStore::add_copy_of(const fs::path& file) const {
  IncomingBlob blob(*this);
  read_in_chunks(file, [&](std::string_view chunk) { blob.append(chunk); });
  Blob copy = blob.finish();
  keep(copy, blob.partial_path());
  return copy;
}

IncomingBlob::IncomingBlob(const BlobStore& store)
    : store_(store),
      folder_(store.scratch_),
      file_(Descriptor::open(partial_path(), O_RDWR | O_CREAT | O_EXCL, 0444)) {}

// Hashing takes about as long as receiving and writing, so it runs on another thread, a few MiB behind them.
void IncomingBlob::append(std::string_view bytes) {
  constexpr std::int64_t stretch_bytes = std::int64_t{4} << 20;
  if (size_bytes_ >= stretch_end_) {
    store_.require_room(std::ssize(bytes));
    stretch_end_ = size_bytes_ + stretch_bytes;
    finish_hashing();
    if (size_bytes_ > 0) {
      hashing_ = std::async(std::launch::async, [this, end = size_bytes_] {
        hash_up_to(end);
        start_flushing(file_);
      });
    }
  }
  file_.write_all(bytes);
  size_bytes_ += std::ssize(bytes);
}

void IncomingBlob::finish_hashing() {
  if (hashing_.valid()) hashing_.get();
}

void IncomingBlob::hash_up_to(std::int64_t end) {
  constexpr std::int64_t most_at_once = std::int64_t{64} * 1024;
  std::vector<char> buffer(most_at_once);
  while (hashed_bytes_ < end) {
    const std::string_view bytes = file_.read_some_at(
        hashed_bytes_, std::span(buffer).first(std::min(most_at_once, end - hashed_bytes_)));
    if (bytes.empty()) throw Error(ErrorCode::internal, "A file was cut short while it was being stored.");
    hash_.add(bytes);
    hashed_bytes_ += std::ssize(bytes);
  }
}

Blob IncomingBlob::finish(const std::optional<Digest>& expected) {
  finish_hashing();
  hash_up_to(size_bytes_);
  Blob blob{.digest = hash_.finish(), .size_bytes = size_bytes_};
  if (expected && blob.digest != *expected) {
    throw Error(ErrorCode::digest_mismatch,
                "The {} bytes that were sent have the digest {}, not {}. With curl, send a file with "
                "--upload-file or --data-binary, since -d drops bytes.",
                blob.size_bytes, blob.digest.text(), expected->text());
  }
  return blob;
}

}  // namespace aneprof
