#include "server/models/staged_files.hpp"

namespace aneprof {

Blob require_blob(const BlobStore& blobs, const Digest& digest, const std::string& user) {
  if (const std::optional<Blob> blob = blobs.find(digest)) return *blob;
  throw Error(ErrorCode::missing_blob, "The blob for {:?} is not stored. Send it with PUT /v1/blobs/{}.",
              user, digest.text());
}

Digest StagedFiles::add(IncomingBlob& incoming) {
  const Blob blob = incoming.finish();
  std::filesystem::rename(incoming.partial_path(), path_of(blob.digest));
  sizes_[blob.digest] = blob.size_bytes;
  return blob.digest;
}

std::int64_t StagedFiles::size_of(const Digest& digest, const std::string& user) const {
  return sizes_.contains(digest) ? sizes_.at(digest) : require_blob(blobs_, digest, user).size_bytes;
}

LocalFile StagedFiles::fetch(const Digest& digest) const {
  return sizes_.contains(digest) ? LocalFile{.path = path_of(digest)} : blobs_.fetch(digest);
}

void StagedFiles::commit(const Digest& digest) {
  if (const auto staged = sizes_.extract(digest))
    blobs_.keep({.digest = digest, .size_bytes = staged.mapped()}, path_of(digest));
}

}  // namespace aneprof
