#include "server/models/model_library.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/bundle/model_id.hpp"

namespace aneprof {

namespace fs = std::filesystem;

namespace {

// `sources` are the stored files, in the order of `files`.
fs::path link_files(ModelFormat format, const std::vector<ManifestFile>& files,
                    const std::vector<LocalFile>& sources, const fs::path& directory) {
  fs::path root = directory / ("model." + name_of(format));
  const fs::path& folder = is_folder(format) ? root : directory;
  for (std::size_t index = 0; index < files.size(); ++index) {
    const ManifestFile& file = files[index];
    const fs::path link = file.path.empty() ? root : folder / file.path;
    std::error_code error;
    fs::create_directories(link.parent_path(), error);
    if (!error) fs::create_hard_link(sources[index].path, link, error);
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

std::vector<LocalFile> fetch_each(const std::vector<ManifestFile>& files, const auto& store) {
  std::vector<LocalFile> fetched;
  fetched.reserve(files.size());
  for (const ManifestFile& file : files) {
    fetched.push_back(store.fetch(file.digest));
  }
  return fetched;
}

// `graph` describes the files that were sent, as if they were the whole model.
ModelDescription as_withheld(ModelDescription graph, const Digest& id, std::int64_t size_bytes) {
  graph.id = id;
  graph.size_bytes = size_bytes;
  graph.content_id.reset();
  graph.weights_withheld = true;
  graph.runnable = false;
  std::erase_if(graph.problems,
                [](const Failure& problem) { return problem.is(ErrorCode::incomplete_model); });
  graph.problems.push_back(make_failure(
      ErrorCode::missing_blob, "Only its graph was sent, for a prediction. Send the model again to run it."));
  return graph;
}

}  // namespace

ModelDescription ModelLibrary::describe(const std::string& name, ModelFormat format,
                                        const std::vector<ManifestFile>& files, const StagedFiles& staged) {
  // The file count is checked before the sizes, because a client may not have sent the files yet.
  require_within_limits(name, files.size(), 0);
  std::int64_t size_bytes = 0;
  for (const ManifestFile& file : files) {
    size_bytes += staged.size_of(file.digest, file.path.empty() ? name : file.path);
  }
  require_within_limits(name, files.size(), size_bytes);

  ModelDescription model;
  const Digest id = model_id(files);
  if (std::optional<StoredModel> stored = store_.find(id); stored && stored->is_current &&
                                                           stored->description.format == format &&
                                                           !stored->description.weights_withheld) {
    model = std::move(stored->description);
  } else {
    const std::vector<LocalFile> sources = fetch_each(files, staged);
    const TemporaryDirectory directory(scratch_);
    try {
      model = inspector_.describe(link_files(format, files, sources, directory.path()), format, files);
    } catch (const LaunchError& error) {
      throw Error(error.code(), "{}.{}: {}", name, name_of(format), error.detail_with_stderr());
    }
  }
  model.id = id;
  model.name = name;
  model.size_bytes = size_bytes;
  return model;
}

void ModelLibrary::add(const ModelDescription& model, const std::vector<ManifestFile>& files,
                       StagedFiles& staged) {
  for (const ManifestFile& file : files) {
    staged.commit(file.digest);
  }
  store_.save(model, files);
}

ModelDescription ModelLibrary::add_graph(const std::string& name, ModelFormat format,
                                         const std::vector<ManifestFile>& files,
                                         const std::vector<WithheldFile>& withheld, StagedFiles& staged) {
  std::vector<ManifestFile> all = files;
  std::int64_t withheld_bytes = 0;
  for (const WithheldFile& file : withheld) {
    all.push_back({.path = file.path, .digest = file.digest});
    withheld_bytes += file.size_bytes;
  }
  const Digest id = model_id(all);
  ModelDescription model;
  if (const std::optional<StoredModel> stored = store_.find(id);
      stored && !stored->description.weights_withheld && stored->is_current) {
    model = stored->description;
    model.name = name;
    return model;
  }
  model = describe(name, format, files, staged);
  model = as_withheld(model, id, model.size_bytes + withheld_bytes);
  add(model, files, staged);
  return model;
}

ModelDescription ModelLibrary::get(const Digest& id, const std::optional<std::string>& sender) {
  std::optional<StoredModel> stored = store_.find(id);
  if (!stored) {
    throw Error(ErrorCode::not_found, "There is no model {}. Send it with POST /v1/models.", id.text());
  }
  ModelDescription model = std::move(stored->description);
  if (!stored->is_current) {
    const std::vector<ManifestFile> files = store_.files_of(id);
    const ModelDescription current = describe(model.name, model.format, files, StagedFiles(blobs_, scratch_));
    model = model.weights_withheld ? as_withheld(current, id, model.size_bytes) : current;
    store_.save(model, files);
  }
  if (sender) model.name = store_.name_given_by(id, *sender).value_or(model.name);
  return model;
}

void ModelLibrary::note_names(const ModelList& list, const std::string& sender) {
  for (const ModelDescription& model : list.models) {
    store_.note_name(model, sender);
  }
}

void ModelLibrary::require_files_of(const ModelDescription& model) const {
  for (const ManifestFile& file : store_.files_of(model.id)) {
    if (blobs_.find(file.digest)) continue;
    throw Error(ErrorCode::missing_blob,
                "A stored file of {:?} was damaged or has been removed: {}. Send the model again.",
                model.name, file.digest.text());
  }
}

std::vector<LocalFile> ModelLibrary::fetch(const Digest& id) const {
  return fetch_each(store_.files_of(id), blobs_);
}

fs::path ModelLibrary::lay_out(const ModelDescription& model, const fs::path& directory) const {
  const std::vector<ManifestFile> files = store_.files_of(model.id);
  return link_files(model.format, files, fetch_each(files, blobs_), directory);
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
