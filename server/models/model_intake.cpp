#include "server/models/model_intake.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/bundle/wrapper_formats.hpp"
#include "core/system/mapped_file.hpp"
#include "server/models/archive_reader.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

void require_distinct_plain_paths(const std::vector<ManifestFile>& files) {
  std::set<std::string_view> seen;
  for (const ManifestFile& file : files) {
    if (!is_plain_relative_path(file.path)) {
      throw Error(ErrorCode::invalid_path,
                  "{:?} cannot be a path in a model: expected names joined by /, with no . or .. among them.",
                  file.path);
    }
    if (!seen.insert(file.path).second) {
      throw Error(ErrorCode::invalid_path, "{:?} is there twice.", file.path);
    }
  }
}

LocalModels scan(const std::string& path, const PathRoots& roots) {
  if (path.starts_with("hf://"))
    throw Error(ErrorCode::invalid_path,
                "The daemon downloads nothing, so that it needs no token. Give {:?} to the CLI or to Python.",
                path);
  if (!fs::path(path).is_absolute()) {
    throw Error(ErrorCode::invalid_path,
                "{:?} is not an absolute path. The daemon knows neither your current folder nor your home.",
                path);
  }
  roots.require_inside(path);
  return scan_for_models(fs::path(path), [&](const fs::path& folder) { roots.require_inside(folder); });
}

void require_one_model(const std::optional<std::string>& path, const std::vector<Bundle>& models) {
  if (!path || models.size() <= 1) return;
  throw Error(
      ErrorCode::invalid_path,
      "{:?} holds {} models, among them {:?} and {:?}, but a job takes one. Give that model's own path.",
      *path, models.size(), models[0].name, models[1].name);
}

// A broken model does not hide the others. If all are broken, this throws the first model's error.
ModelList add_each(const std::vector<Bundle>& bundles,
                   const std::function<ModelDescription(const Bundle&)>& add) {
  ModelList list;
  std::vector<Failure> refused;
  for (const Bundle& bundle : bundles) {
    try {
      list.models.push_back(add(bundle));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::invalid_model && error.code() != ErrorCode::incomplete_model &&
          error.code() != ErrorCode::engine_unavailable && error.code() != ErrorCode::tool_missing)
        throw;
      refused.push_back(to_failure(error));
    }
  }
  if (list.models.empty()) throw Error(refused.at(0));
  if (!refused.empty()) list.refused = std::move(refused);
  return list;
}

}  // namespace

ModelList ModelIntake::add_path(const std::string& path) {
  Submission submission{.staged = {blobs_, scratch_}};
  return add_found(scan(path, roots_), submission);
}

ModelDescription ModelIntake::add_path_of_one_model(const std::string& path, const Check& check) {
  Submission submission{.staged = {blobs_, scratch_}, .path_of_one_model = path, .check = check};
  return add_found(scan(path, roots_), submission).models.front();
}

// A manifest of one model file or archive describes that file, whatever folder it is said to be in.
ModelList ModelIntake::add_manifest(const std::string& name, const std::vector<ManifestFile>& files) {
  require_distinct_plain_paths(files);
  Submission submission{.staged = {blobs_, scratch_}};
  if (files.size() != 1) return add_bundles(name, files, submission);
  const ManifestFile& only = files.front();
  if (contents_name_of_archive(only.path))
    return add_archive(fs::path(only.path).filename(),
                       blobs_.fetch(require_blob(blobs_, only.digest, only.path).digest).path, submission);
  const std::optional<ModelFormat> format = format_of_name(only.path);
  if (!format || definition_of(*format).comes_in_a_folder) return add_bundles(name, files, submission);
  return {.models = {add_file(format_of_name(name) == format ? name : only.path, only.digest, submission)}};
}

ModelList ModelIntake::add_graph(const std::string& name, const std::vector<ManifestFile>& files,
                                 const std::vector<WithheldFile>& withheld) {
  std::vector<ManifestFile> all = files;
  bool has_them_all = true;
  for (const WithheldFile& file : withheld) {
    if (!is_weight_file(file.path))
      throw Error(ErrorCode::invalid_request,
                  "Only the files in a model's `weights` folder can be withheld, and not {:?}.", file.path);
    all.push_back({.path = file.path, .digest = file.digest});
    has_them_all = has_them_all && blobs_.find(file.digest);
  }
  if (has_them_all) return add_manifest(name, all);
  require_distinct_plain_paths(all);
  library_.require_within_limits(name, all.size(), 0);
  std::vector<std::string> paths;
  std::ranges::transform(all, std::back_inserter(paths), &ManifestFile::path);
  const std::vector<Bundle> bundles = find_bundles(name, paths);
  const Bundle& model = bundles.front();
  const auto keeps_its_path = [&](const BundleFile& file) { return file.path == paths[file.index]; };
  if (model.files.size() != all.size() || !std::ranges::all_of(model.files, keeps_its_path))
    throw Error(ErrorCode::invalid_request,
                "With `withheld`, give the files of one .mlpackage or .mlmodelc, and no others.");
  StagedFiles staged(blobs_, scratch_);
  return {.models = {library_.add_graph(model.name, model.format, files, withheld, staged)}};
}

ModelList ModelIntake::add_upload(const std::string& file_name, IncomingBlob& upload) {
  Submission submission{.staged = {blobs_, scratch_}};
  if (contents_name_of_archive(file_name)) return add_archive(file_name, upload.partial_path(), submission);
  return {.models = {add_file(file_name, submission.staged.add(upload), submission)}};
}

// One path gives either models or one archive.
ModelList ModelIntake::add_found(const LocalModels& found, Submission& submission) {
  require_one_model(submission.path_of_one_model, found.bundles);
  if (found.archives.empty())
    return add_each(found.bundles,
                    [&](const Bundle& bundle) { return add_local(bundle, found.files, submission); });
  const fs::path& archive = found.archives.front();
  size_of_regular_file(archive);
  return add_archive(archive.filename(), archive, submission);
}

ModelDescription ModelIntake::add_local(const Bundle& bundle, const std::vector<fs::path>& files,
                                        Submission& submission) {
  std::int64_t size_bytes = 0;
  std::size_t file_count = 0;
  const auto count = [&](const fs::path& file) {
    roots_.require_inside(file);
    size_bytes += size_of_regular_file(file);
    library_.require_within_limits(bundle.name, ++file_count, size_bytes);
  };
  for (const BundleFile& file : bundle.files) {
    count(files[file.index]);
  }
  std::vector<ManifestFile> manifest;
  manifest.reserve(bundle.files.size());
  for (const BundleFile& file : bundle.files) {
    manifest.push_back({.path = file.path, .digest = stage_copy(files[file.index], submission.staged)});
  }
  return add_with_neighbours(
      bundle, manifest,
      [&](const std::string& relative_path) -> std::optional<Digest> {
        const fs::path neighbour = files[bundle.files.front().index].parent_path() / relative_path;
        if (!fs::is_regular_file(neighbour)) return std::nullopt;
        count(neighbour);
        return stage_copy(neighbour, submission.staged);
      },
      submission);
}

ModelList ModelIntake::add_archive(const std::string& file_name, const fs::path& file,
                                   Submission& submission) {
  if (wrapper_format_of(file_name) != nullptr) return add_partitions(file_name, file, submission);
  const ArchiveReader archive(file, file_name, limits_, right_of_way_);
  const std::string name = contents_name_of_archive(file_name).value();
  // Errors that the names alone reveal are thrown before anything is stored.
  require_one_model(submission.path_of_one_model, find_bundles(name, archive.list()));
  const std::vector<ManifestFile> files = archive.unpack(blobs_, submission.staged);
  require_distinct_plain_paths(files);
  return add_bundles(name, files, submission);
}

ModelList ModelIntake::add_partitions(const std::string& file_name, const fs::path& file,
                                      Submission& submission) {
  // The program is read from a copy, since a mapped file that its owner cuts short would kill the daemon.
  const MappedFile program(submission.staged.fetch(stage_copy(file, submission.staged)).path);
  std::vector<CoreMlPartition> partitions;
  try {
    partitions = wrapper_format_of(file_name)->read(program.bytes(), limits_.max_model_files);
  } catch (const Error& error) {
    throw Error(error.code(), "{}: {}", file_name, error.what());
  }
  std::vector<Bundle> bundles;
  std::int64_t size_bytes = 0;
  for (const CoreMlPartition& partition : partitions) {
    bundles.push_back(
        {.name = fmt::format("{}-{}", contents_name_of_archive(file_name).value(), partition.name),
         .format = partition.format});
    for (const auto& [path, bytes] : partition.files) {
      library_.require_within_limits(file_name, 0, size_bytes += std::ssize(bytes));
    }
  }
  require_one_model(submission.path_of_one_model, bundles);
  blobs_.require_room(size_bytes);
  return add_each(bundles, [&](const Bundle& bundle) {
    const CoreMlPartition& partition = partitions[&bundle - bundles.data()];
    std::vector<ManifestFile> files;
    for (const auto& [path, bytes] : partition.files) {
      right_of_way_.give_way_after(size_bytes);
      IncomingBlob blob(blobs_);
      blob.append(bytes);
      files.push_back({.path = path, .digest = submission.staged.add(blob)});
    }
    ModelDescription model = add_with_neighbours(
        bundle, files, [](const std::string& /*path*/) { return std::nullopt; }, submission);
    // The stored description stays that of the package, which other programs may hold too.
    if (!partition.left_out.empty())
      model.warnings.push_back(make_warning(WarningCode::outside_partitions, partition.left_out));
    return model;
  });
}

ModelList ModelIntake::add_bundles(const std::string& name, const std::vector<ManifestFile>& files,
                                   Submission& submission) {
  std::vector<std::string> paths;
  std::map<fs::path, Digest> digests;
  for (const ManifestFile& file : files) {
    digests.emplace(paths.emplace_back(file.path), file.digest);
  }
  return add_each(find_bundles(name, paths), [&](const Bundle& bundle) {
    std::vector<ManifestFile> own_files;
    own_files.reserve(bundle.files.size());
    for (const BundleFile& file : bundle.files) {
      own_files.push_back({.path = file.path, .digest = files[file.index].digest});
    }
    return add_with_neighbours(
        bundle, own_files,
        [&](const std::string& relative_path) {
          const auto found =
              digests.find(fs::path(paths[bundle.files.front().index]).parent_path() / relative_path);
          return found == digests.end() ? std::nullopt : std::optional(found->second);
        },
        submission);
  });
}

ModelDescription ModelIntake::add_file(const std::string& file_name, const Digest& digest,
                                       Submission& submission) {
  return add_with_neighbours(
      find_bundles(file_name, {""}).front(), {{.digest = digest}},
      [](const std::string& /*path*/) { return std::nullopt; }, submission);
}

// Only a worker can read which external files a model names, so the model is first described without them.
// This repeats, because a chain's programs then name more files.
ModelDescription ModelIntake::add_with_neighbours(const Bundle& bundle, std::vector<ManifestFile> files,
                                                  const Neighbours& find, Submission& submission) {
  std::set<std::string> sought;
  while (true) {
    ModelDescription model = library_.describe(bundle.name, bundle.format, files, submission.staged);
    const std::size_t known_count = files.size();
    for (const std::string& path : model.external_files.value_or(std::vector<std::string>())) {
      if (!sought.insert(path).second) continue;
      if (const std::optional<Digest> digest = find(path)) files.push_back({.path = path, .digest = *digest});
    }
    if (files.size() > known_count) continue;
    submission.check(model);
    library_.add(model, files, submission.staged);
    return model;
  }
}

// Hashes before it copies, because most submissions bring weights that are stored already.
Digest ModelIntake::stage_copy(const fs::path& file, StagedFiles& staged) const {
  const auto pour_into = [&](const std::function<void(std::string_view)>& consume) {
    std::int64_t poured_bytes = 0;
    read_in_chunks(file, [&](std::string_view chunk) {
      right_of_way_.give_way_after(poured_bytes += std::ssize(chunk));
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

  blobs_.require_room(size_of_regular_file(file));
  IncomingBlob copy(blobs_);
  pour_into([&](std::string_view chunk) { copy.append(chunk); });
  return staged.add(copy);
}

}  // namespace aneprof
