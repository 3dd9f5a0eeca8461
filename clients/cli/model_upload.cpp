#include "clients/cli/model_upload.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "clients/cli/status_line.hpp"
#include "core/report/quantities.hpp"
#include "core/system/sha256.hpp"

namespace aneprof {
namespace {

// As models are that would otherwise share a name.
bool is_named_by_path(const Bundle& bundle) {
  return format_of_name(bundle.name) == bundle.format;
}

ModelDescription upload_model(DaemonClient& daemon, const Bundle& bundle,
                              const std::vector<std::filesystem::path>& files) {
  const std::string full_name =
      is_named_by_path(bundle) ? bundle.name : fmt::format("{}.{}", bundle.name, name_of(bundle.format));
  std::vector<ManifestFile> manifest;
  manifest.reserve(bundle.files.size());
  for (const BundleFile& file : bundle.files) {
    manifest.push_back({.path = file.path.empty() ? "model." + name_of(bundle.format) : file.path,
                        .digest = upload_file(daemon, files[file.index])});
  }
  show_status("Inspecting " + bundle.name);
  ModelDescription model = daemon.add_models({.name = full_name, .files = manifest}).models.at(0);
  model.name = bundle.name;
  return model;
}

}  // namespace

Digest upload_file(DaemonClient& daemon, const std::filesystem::path& file) {
  const std::string name = file.filename();
  const std::int64_t size = size_of_regular_file(file);
  show_status("Hashing " + name);
  Digest digest = digest_of_file(file);
  if (daemon.has_blob(digest)) return digest;
  daemon.put_blob(digest, file, [&](std::int64_t sent) {
    show_status(
        fmt::format("Uploading {}: {}% of {}", name, size == 0 ? 100 : sent * 100 / size, bytes_text(size)));
  });
  return digest;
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
  return uploads;
}

}  // namespace aneprof
