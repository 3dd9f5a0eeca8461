#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "core/system/files.hpp"
#include "server/store/blobs/blob_store.hpp"

namespace aneprof {

// Holds one submission's files in a scratch folder until a model that has them is accepted. The destructor
// deletes the rest, so that neither a refused model nor an archive's other files can be fetched afterwards.
class StagedFiles {
 public:
  StagedFiles(const BlobStore& blobs, const std::filesystem::path& scratch)
      : blobs_(blobs), folder_(scratch) {}

  Digest add(IncomingBlob& incoming);

  // These two functions fall back on the blob store. `user` is the file's name in error messages.
  std::int64_t size_of(const Digest& digest, const std::string& user) const;
  LocalFile fetch(const Digest& digest) const;

  // Moves the file into the blob store, unless it came from there.
  void commit(const Digest& digest);

 private:
  std::filesystem::path path_of(const Digest& digest) const { return folder_.path() / digest.hex(); }

  const BlobStore& blobs_;
  TemporaryDirectory folder_;
  std::map<Digest, std::int64_t> sizes_;
};

// Throws missing_blob, which tells how to send the blob. `user` is the file or the input that needs it.
Blob require_blob(const BlobStore& blobs, const Digest& digest, const std::string& user);

}  // namespace aneprof
