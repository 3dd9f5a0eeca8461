#include "server/queue/model_library.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/bundle/bundle.hpp"
#include "core/bundle/model_id.hpp"

namespace aneprof {

namespace fs = std::filesystem;

Blob require_blob(const BlobStore& blobs, const Digest& digest, const std::string& user) {
  if (const std::optional<Blob> blob = blobs.find(digest)) return *blob;
  throw Error(ErrorCode::missing_blob, "The blob for {:?} is not stored. Send it with PUT /v1/blobs/{}.",
              user, digest.text());
}

ModelDescription ModelLibrary::get(const Digest& id) {
  const std::optional<StoredModel> stored = store_.find(id);
  if (!stored) {
    throw Error(ErrorCode::not_found, "There is no model {}. Send it with POST /v1/models.", id.text());
  }
  const ModelDescription& model = stored->description;
  return stored->is_current ? model : inspect(model.name, model.format, store_.files_of(id));
}

std::vector<LocalFile> ModelLibrary::fetch(const Digest& id) const {
  std::vector<LocalFile> files;
  for (const ManifestFile& file : store_.files_of(id)) {
    files.push_back(blobs_.fetch(file.digest));
  }
  return files;
}

fs::path ModelLibrary::lay_out(const ModelDescription& model, const fs::path& directory) const {
  return link_files(model.format, store_.files_of(model.id), directory);
}

ModelDescription ModelLibrary::add(const std::string& name, ModelFormat format,
                                   const std::vector<ManifestFile>& files) {
  std::optional<StoredModel> stored = store_.find(model_id(files));
  if (!stored || !stored->is_current || stored->description.format != format)
    return inspect(name, format, files);
  ModelDescription& model = stored->description;
  model.name = name;
  store_.note_sent_again(model.id, name);
  return model;
}

ModelDescription ModelLibrary::inspect(const std::string& name, ModelFormat format,
                                       const std::vector<ManifestFile>& files) {
  std::int64_t size_bytes = 0;
  for (const ManifestFile& file : files) {
    size_bytes += require_blob(blobs_, file.digest, file.path.empty() ? name : file.path).size_bytes;
  }
  require_within_limits(name, files.size(), size_bytes);

  const TemporaryDirectory directory(scratch_);
  ModelDescription model;
  try {
    model = inspector_.describe(link_files(format, files, directory.path()), format);
  } catch (const LaunchError& error) {
    throw Error(error.code(), "{}.{}: {}", name, name_of(format), error.detail_with_stderr());
  }
  model.id = model_id(files);
  model.name = name;
  model.size_bytes = size_bytes;
  store_.save(model, files);
  return model;
}

fs::path ModelLibrary::link_files(ModelFormat format, const std::vector<ManifestFile>& files,
                                  const fs::path& directory) const {
  fs::path root = directory / ("model." + name_of(format));
  const fs::path& folder = is_folder(format) ? root : directory;
  for (const ManifestFile& file : files) {
    const fs::path link = file.path.empty() ? root : folder / file.path;
    std::error_code error;
    fs::create_directories(link.parent_path(), error);
    if (!error) fs::create_hard_link(blobs_.fetch(file.digest).path, link, error);
    if (error == std::errc::file_exists || error == std::errc::not_a_directory ||
        error == std::errc::filename_too_long) {
      throw Error(ErrorCode::invalid_path, "{:?} cannot be a file beside the model's others: {}.", file.path,
                  error.message());
    }
    if (error)
      throw std::system_error(error, fmt::format("Cannot link the stored file {}", file.digest.text()));
  }
  return root;
}

void ModelLibrary::require_within_limits(const std::string& name, std::size_t file_count,
                                         std::int64_t size_bytes) const {
  if (std::cmp_greater(file_count, limits_.max_model_files)) {
    throw Error(ErrorCode::too_large, "{:?} has {} files, and the limit is {} (--max-model-files).", name,
                file_count, limits_.max_model_files);
  }
  if (size_bytes > limits_.max_model_bytes) {
    throw Error(ErrorCode::too_large, "{:?} has {} bytes, and the limit is {} (--max-model-bytes).", name,
                size_bytes, limits_.max_model_bytes);
  }
}

}  // namespace aneprof
