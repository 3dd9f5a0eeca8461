#include "server/queue/model_library.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/bundle/model_id.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

void require_distinct_plain_paths(const std::vector<ManifestFile>& files) {
  std::set<std::string_view> seen;
  for (const ManifestFile& file : files) {
    if (!is_plain_relative_path(file.path)) {
      throw Error(
          ErrorCode::invalid_path,
          "{:?} cannot be a path in a manifest: expected names joined by /, with no . or .. among them.",
          file.path);
    }
    if (!seen.insert(file.path).second) {
      throw Error(ErrorCode::invalid_path, "The manifest lists {:?} twice.", file.path);
    }
  }
}

// A manifest of one model file describes that file, whatever folder it is said to be in.
bool is_one_model_file(const std::vector<ManifestFile>& files) {
  if (files.size() != 1) return false;
  const std::optional<ModelFormat> format = format_of_name(files.front().path);
  return format && !is_folder(*format);
}

LocalModels scan(const std::string& path) {
  if (!fs::path(path).is_absolute()) {
    throw Error(ErrorCode::invalid_path,
                "{:?} is not an absolute path. The daemon knows neither your current folder nor your home.",
                path);
  }
  return scan_for_models(path);
}

}  // namespace

Blob require_blob(const BlobStore& blobs, const Digest& digest, const std::string& user) {
  if (const std::optional<Blob> blob = blobs.find(digest)) return *blob;
  throw Error(ErrorCode::missing_blob, "The blob for {:?} is not stored. Send it with PUT /v1/blobs/{}.",
              user, digest.text());
}

std::vector<ModelDescription> ModelLibrary::add_path(const std::string& path) {
  const LocalModels found = scan(path);
  std::vector<ModelDescription> models;
  models.reserve(found.bundles.size());
  for (const Bundle& bundle : found.bundles) {
    models.push_back(add_local(bundle, found.files));
  }
  return models;
}

ModelDescription ModelLibrary::add_path_of_one_model(const std::string& path) {
  const LocalModels found = scan(path);
  if (found.bundles.size() > 1) {
    throw Error(
        ErrorCode::invalid_path,
        "{:?} holds {} models, among them {:?} and {:?}, but a job takes one. Give that model's own path.",
        path, found.bundles.size(), found.bundles[0].name, found.bundles[1].name);
  }
  return add_local(found.bundles.front(), found.files);
}

std::vector<ModelDescription> ModelLibrary::add_manifest(const std::string& name,
                                                         const std::vector<ManifestFile>& files) {
  require_distinct_plain_paths(files);
  if (is_one_model_file(files)) {
    const bool is_named_as_a_file = format_of_name(name) == format_of_name(files.front().path);
    return {add_file(is_named_as_a_file ? name : files.front().path, files.front().digest)};
  }
  std::vector<std::string> paths;
  std::ranges::transform(files, std::back_inserter(paths), &ManifestFile::path);

  std::vector<ModelDescription> models;
  for (const Bundle& bundle : find_bundles(name, paths)) {
    std::vector<ManifestFile> own_files;
    own_files.reserve(bundle.files.size());
    for (const BundleFile& file : bundle.files) {
      own_files.push_back({.path = file.path, .digest = files[file.index].digest});
    }
    models.push_back(add(bundle.name, bundle.format, own_files));
  }
  return models;
}

ModelDescription ModelLibrary::add_file(const std::string& file_name, const Digest& digest) {
  const Bundle bundle = find_bundles(file_name, {""}).front();
  return add(bundle.name, bundle.format, {{.digest = digest}});
}

ModelDescription ModelLibrary::get(const Digest& id) {
  const std::optional<StoredModel> stored = store_.find(id);
  if (!stored) {
    throw Error(ErrorCode::not_found, "There is no model {}. Send it with POST /v1/models.", id.text());
  }
  const ModelDescription& model = stored->description;
  return stored->is_current ? model : inspect(model.name, model.format, store_.files_of(id));
}

fs::path ModelLibrary::lay_out(const ModelDescription& model, const fs::path& directory) const {
  return link_files(model.format, store_.files_of(model.id), directory);
}

ModelDescription ModelLibrary::add_local(const Bundle& bundle,
                                         const std::vector<std::filesystem::path>& files) {
  std::int64_t size_bytes = 0;
  for (const BundleFile& file : bundle.files) {
    size_bytes += size_of_regular_file(files[file.index]);
  }
  require_within_limits(bundle.name, bundle.files.size(), size_bytes);

  std::vector<ManifestFile> manifest;
  manifest.reserve(bundle.files.size());
  for (const BundleFile& file : bundle.files) {
    manifest.push_back({.path = file.path, .digest = store_copy(files[file.index])});
  }
  return add(bundle.name, bundle.format, manifest);
}

// Hashes before it copies, because most submissions bring weights that are stored already.
Digest ModelLibrary::store_copy(const fs::path& file) const {
  const auto pour_into = [&](const std::function<void(std::string_view)>& consume) {
    read_in_chunks(file, [&](std::string_view chunk) {
      shutdown_.throw_if_requested();
      consume(chunk);
    });
  };
  Sha256 hash;
  try {
    pour_into([&](std::string_view chunk) { hash.add(chunk); });
  } catch (const std::system_error& error) {
    throw Error(ErrorCode::invalid_path,
                "The daemon cannot read {:?}: {}. `aneprof profile` uploads it instead.", file.string(),
                error.code().message());
  }
  Digest digest = hash.finish();
  if (blobs_.find(digest)) return digest;

  IncomingBlob copy(blobs_);
  pour_into([&](std::string_view chunk) { copy.append(chunk); });
  return copy.commit().digest;
}

ModelDescription ModelLibrary::add(const std::string& name, ModelFormat format,
                                   const std::vector<ManifestFile>& files) {
  std::optional<StoredModel> stored = store_.find(model_id(files));
  if (!stored || !stored->is_current || stored->description.format != format)
    return inspect(name, format, files);
  ModelDescription& model = stored->description;
  if (model.name != name) {
    model.name = name;
    store_.rename(model.id, name);
  }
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
  for (const ManifestFile& file : files) {
    const fs::path link = file.path.empty() ? root : root / file.path;
    std::error_code error;
    fs::create_directories(link.parent_path(), error);
    if (!error) fs::create_hard_link(blobs_.path_of(file.digest), link, error);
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
