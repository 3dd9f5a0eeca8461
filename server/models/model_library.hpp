#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "server/launch/inspector.hpp"
#include "server/models/staged_files.hpp"
#include "server/runtime/limits.hpp"
#include "server/store/blobs/blob_store.hpp"
#include "server/store/blobs/model_store.hpp"

namespace aneprof {

// Describes the models whose files are stored, and lays them out again for a worker.
class ModelLibrary {
 public:
  ModelLibrary(const BlobStore& blobs, ModelStore& store, Inspector& inspector, std::filesystem::path scratch,
               const Limits& limits)
      : blobs_(blobs), store_(store), inspector_(inspector), scratch_(std::move(scratch)), limits_(limits) {}

  // Stores nothing. For a format that is not a folder, the model's main file has an empty path, and any other
  // files lie beside it.
  ModelDescription describe(const std::string& name, ModelFormat format,
                            const std::vector<ManifestFile>& files, const StagedFiles& staged);
  void add(const ModelDescription& model, const std::vector<ManifestFile>& files, StagedFiles& staged);

  // Stores a model under its real id, without the weights that `withheld` lists. If the whole model is stored
  // already, it returns that.
  ModelDescription add_graph(const std::string& name, ModelFormat format,
                             const std::vector<ManifestFile>& files,
                             const std::vector<WithheldFile>& withheld, StagedFiles& staged);

  // The model has the name that `sender` (a token) last gave it, or else its first name.
  ModelDescription get(const Digest& id, const std::optional<std::string>& sender = std::nullopt);
  std::vector<Digest> ids_named(const std::string& name, std::int64_t most) const {
    return store_.ids_named(name, most);
  }
  std::vector<ModelDescription> search(const std::string& part, std::int64_t most) const {
    return store_.search(part, most);
  }
  void note_names(const ModelList& list, const std::string& sender);

  // Throws missing_blob if a file of the model is gone or damaged. It downloads none of a fleet's files.
  void require_files_of(const ModelDescription& model) const;
  // Hold the result while the model is laid out. Otherwise its files are hashed again at their next use.
  std::vector<LocalFile> fetch(const Digest& id) const;
  // Links the model's files into `directory`, and returns the model's path there.
  std::filesystem::path lay_out(const ModelDescription& model, const std::filesystem::path& directory) const;

  void require_within_limits(const std::string& name, std::size_t file_count, std::int64_t size_bytes) const;

 private:
  const BlobStore& blobs_;
  ModelStore& store_;
  Inspector& inspector_;
  std::filesystem::path scratch_;
  const Limits& limits_;
};

}  // namespace aneprof
