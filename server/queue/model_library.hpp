#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "server/queue/inspector.hpp"
#include "server/queue/limits.hpp"
#include "server/store/blob_store.hpp"
#include "server/store/model_store.hpp"

namespace aneprof {

// The models whose files are stored: it describes them, and lays them out again for a worker.
class ModelLibrary {
 public:
  ModelLibrary(const BlobStore& blobs, ModelStore& store, Inspector& inspector, std::filesystem::path scratch,
               const Limits& limits)
      : blobs_(blobs), store_(store), inspector_(inspector), scratch_(std::move(scratch)), limits_(limits) {}

  // For a format that is no folder, the model's own file has an empty path, and any others lie beside it.
  ModelDescription add(const std::string& name, ModelFormat format, const std::vector<ManifestFile>& files);
  ModelDescription get(const Digest& id);
  std::vector<LocalFile> fetch(const Digest& id) const;
  // Links the model's files into `directory`, and returns the model's path there.
  std::filesystem::path lay_out(const ModelDescription& model, const std::filesystem::path& directory) const;

  void require_within_limits(const std::string& name, std::size_t file_count, std::int64_t size_bytes) const;

 private:
  ModelDescription inspect(const std::string& name, ModelFormat format,
                           const std::vector<ManifestFile>& files);
  std::filesystem::path link_files(ModelFormat format, const std::vector<ManifestFile>& files,
                                   const std::filesystem::path& directory) const;

  const BlobStore& blobs_;
  ModelStore& store_;
  Inspector& inspector_;
  std::filesystem::path scratch_;
  const Limits& limits_;
};

// Throws missing_blob, which tells how to send it. `user` is the file or the input that needs it.
Blob require_blob(const BlobStore& blobs, const Digest& digest, const std::string& user);

}  // namespace aneprof
