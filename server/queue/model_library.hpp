#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/bundle/local_scan.hpp"
#include "server/queue/inspector.hpp"
#include "server/queue/limits.hpp"
#include "server/store/blob_store.hpp"
#include "server/store/model_store.hpp"

namespace aneprof {

// Takes models in, however they arrive, and lays them out again for a worker.
class ModelLibrary {
 public:
  ModelLibrary(const BlobStore& blobs, ModelStore& store, Inspector& inspector, std::filesystem::path scratch,
               const Limits& limits, const Shutdown& shutdown)
      : blobs_(blobs),
        store_(store),
        inspector_(inspector),
        scratch_(std::move(scratch)),
        limits_(limits),
        shutdown_(shutdown) {}

  std::vector<ModelDescription> add_path(const std::string& path);
  ModelDescription add_path_of_one_model(const std::string& path);
  std::vector<ModelDescription> add_manifest(const std::string& name, const std::vector<ManifestFile>& files);
  ModelDescription add_file(const std::string& file_name, const Digest& digest);

  ModelDescription get(const Digest& id);
  // Links the model's files into `directory`, and returns the model's path there.
  std::filesystem::path lay_out(const ModelDescription& model, const std::filesystem::path& directory) const;

 private:
  ModelDescription add_local(const Bundle& bundle, const std::vector<std::filesystem::path>& files);
  Digest store_copy(const std::filesystem::path& file) const;
  ModelDescription add(const std::string& name, ModelFormat format, const std::vector<ManifestFile>& files);
  ModelDescription inspect(const std::string& name, ModelFormat format,
                           const std::vector<ManifestFile>& files);
  std::filesystem::path link_files(ModelFormat format, const std::vector<ManifestFile>& files,
                                   const std::filesystem::path& directory) const;
  void require_within_limits(const std::string& name, std::size_t file_count, std::int64_t size_bytes) const;

  const BlobStore& blobs_;
  ModelStore& store_;
  Inspector& inspector_;
  std::filesystem::path scratch_;
  const Limits& limits_;
  const Shutdown& shutdown_;
};

// Throws missing_blob, which tells how to send it. `user` is the file or the input that needs it.
Blob require_blob(const BlobStore& blobs, const Digest& digest, const std::string& user);

}  // namespace aneprof
