#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/bundle/local_scan.hpp"
#include "server/models/model_library.hpp"
#include "server/models/path_roots.hpp"
#include "server/runtime/right_of_way.hpp"

namespace aneprof {

// Takes models into the library, however they arrive.
class ModelIntake {
 public:
  using Check = std::function<void(const ModelDescription&)>;

  ModelIntake(ModelLibrary& library, const BlobStore& blobs, const Limits& limits, const PathRoots& roots,
              RightOfWay& right_of_way, std::filesystem::path scratch)
      : library_(library),
        blobs_(blobs),
        limits_(limits),
        roots_(roots),
        right_of_way_(right_of_way),
        scratch_(std::move(scratch)) {}

  ModelList add_path(const std::string& path);
  // `check` may refuse the model by throwing, before anything of it is stored.
  ModelDescription add_path_of_one_model(const std::string& path, const Check& check);
  ModelList add_manifest(const std::string& name, const std::vector<ManifestFile>& files);
  // Takes the files of one model, but for its weights, so that predictions need no upload of those.
  ModelList add_graph(const std::string& name, const std::vector<ManifestFile>& files,
                      const std::vector<WithheldFile>& withheld);
  // Takes a model file or an archive. An archive is unpacked, and is not itself kept.
  ModelList add_upload(const std::string& file_name, IncomingBlob& upload);

 private:
  // Finds a file by its path relative to the folder of a model's main file.
  using Neighbours = std::function<std::optional<Digest>(const std::string& relative_path)>;

  // Holds one request's files, and the checks that their models must pass.
  struct Submission {
    StagedFiles staged;
    // This is set if the submitted path must hold exactly one model.
    std::optional<std::string> path_of_one_model;
    Check check = [](const ModelDescription& /*model*/) {};
  };

  ModelList add_found(const LocalModels& found, Submission& submission);
  ModelDescription add_local(const Bundle& bundle, const std::vector<std::filesystem::path>& files,
                             Submission& submission);
  ModelList add_archive(const std::string& file_name, const std::filesystem::path& file,
                        Submission& submission);
  ModelList add_partitions(const std::string& file_name, const std::filesystem::path& file,
                           Submission& submission);
  ModelList add_bundles(const std::string& name, const std::vector<ManifestFile>& files,
                        Submission& submission);
  ModelDescription add_file(const std::string& file_name, const Digest& digest, Submission& submission);
  ModelDescription add_with_neighbours(const Bundle& bundle, std::vector<ManifestFile> files,
                                       const Neighbours& find, Submission& submission);
  Digest stage_copy(const std::filesystem::path& file, StagedFiles& staged) const;

  ModelLibrary& library_;
  const BlobStore& blobs_;
  const Limits& limits_;
  const PathRoots& roots_;
  RightOfWay& right_of_way_;
  std::filesystem::path scratch_;
};

}  // namespace aneprof
