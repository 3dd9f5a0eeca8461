#include "clients/cli/model_upload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <set>

#include "clients/cli/status_line.hpp"
#include "core/report/quantities.hpp"
#include "core/system/files.hpp"
#include "core/system/sha256.hpp"

namespace aneprof {
namespace {

constexpr std::int64_t slow_to_hash_bytes = std::int64_t{32} << 20;

// As models are that would otherwise share a name.
bool is_named_by_path(const Bundle& bundle) {
  return format_of_name(bundle.name) == bundle.format;
}

}  // namespace

Digest upload_file(DaemonClient& daemon, const std::filesystem::path& file) {
  const std::string name = file.filename();
  const std::int64_t size = size_of_regular_file(file);
  const auto show_progress = [&](std::int64_t sent) {
    show_status(
        fmt::format("Uploading {}: {}% of {}", name, size == 0 ? 100 : sent * 100 / size, bytes_text(size)));
  };
  // A large file is sent while it is hashed. The daemon then has that digest, unless the bytes changed on the
  // way.
  std::future<Digest> hashing = std::async(std::launch::async, digest_of_file, file);
  if (size >= slow_to_hash_bytes) daemon.offer_blob(file, show_progress);
  show_status("Hashing " + name);
  Digest digest = hashing.get();
  if (!daemon.has_blob(digest)) daemon.put_blob(digest, file, show_progress);
  return digest;
}

ModelDescription upload_model(DaemonClient& daemon, const Bundle& bundle,
                              const std::vector<std::filesystem::path>& files) {
  const std::string full_name =
      is_named_by_path(bundle) ? bundle.name : fmt::format("{}.{}", bundle.name, name_of(bundle.format));
  std::vector<ManifestFile> manifest;
  manifest.reserve(bundle.files.size());
  for (const BundleFile& file : bundle.files) {
    manifest.push_back({.path = file.path.empty() ? files[file.index].filename().string() : file.path,
                        .digest = upload_file(daemon, files[file.index])});
  }
  show_status("Inspecting " + bundle.name);
  // Only the daemon can read which files beside it a model names. A chain's programs then name more.
  ModelDescription model;
  std::set<std::string> sought;
  for (std::size_t sent_count = 0; sent_count < manifest.size();) {
    sent_count = manifest.size();
    model = daemon.add_models({.name = full_name, .files = manifest}).models.at(0);
    for (const std::string& path : model.external_files.value_or(std::vector<std::string>())) {
      const std::filesystem::path neighbour = files[bundle.files.front().index].parent_path() / path;
      if (sought.insert(path).second && is_plain_relative_path(path) &&
          std::filesystem::is_regular_file(neighbour))
        manifest.push_back({.path = path, .digest = upload_file(daemon, neighbour)});
    }
  }
  model.name = bundle.name;
  return model;
}

ModelList upload_archive(DaemonClient& daemon, const std::filesystem::path& archive) {
  const std::vector<ManifestFile> manifest = {
      {.path = archive.filename(), .digest = upload_file(daemon, archive)}};
  show_status("Unpacking " + manifest.front().path);
  return daemon.add_models({.name = manifest.front().path, .files = manifest});
}

Uploads upload_models(DaemonClient& daemon, const LocalModels& found) {
  Uploads uploads;
  for (const Bundle& bundle : found.bundles) {
    try {
      uploads.models.push_back(upload_model(daemon, bundle, found.files));
    } catch (const Error& error) {
      const std::string folder = std::filesystem::path(bundle.name).parent_path();
      const Error located = folder.empty() ? error : Error(error.code(), "In {}: {}", folder, error.what());
      uploads.status = std::max(uploads.status, report_fault(located));
    }
  }
  for (const std::filesystem::path& archive : found.archives) {
    try {
      ModelList list = upload_archive(daemon, archive);
      std::ranges::move(list.models, std::back_inserter(uploads.models));
      for (const Failure& failure : list.refused.value_or(std::vector<Failure>())) {
        uploads.status = std::max(uploads.status, report_fault(Error(failure)));
      }
    } catch (const Error& error) {
      uploads.status = std::max(uploads.status, report_fault(error));
    }
  }
  for (const Digest& id : found.stored) {
    try {
      uploads.models.push_back(daemon.get_model(id));
    } catch (const Error& error) {
      uploads.status = std::max(uploads.status, report_fault(error));
    }
  }
  return uploads;
}

}  // namespace aneprof
