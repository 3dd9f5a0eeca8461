#include "clients/cli/client/model_upload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <set>
#include <utility>

#include "clients/cli/terminal/status_line.hpp"
#include "core/report/parts/quantities.hpp"
#include "core/system/files.hpp"
#include "core/system/sha256.hpp"

namespace aneprof {
namespace {

constexpr std::int64_t slow_to_hash_bytes = std::int64_t{32} << 20;

// Models that would otherwise share a name are named by their paths, with the extension.
bool is_named_by_path(const Bundle& bundle) {
  return format_of_name(bundle.name) == bundle.format;
}

// Detects a file that changes during its upload, as when a converter is still writing it.
class SteadyFile {
 public:
  explicit SteadyFile(const std::filesystem::path& path)
      : path_(path), size_(size_of_regular_file(path)), written_(std::filesystem::last_write_time(path)) {}

  std::int64_t size_bytes() const { return size_; }

  void require_unchanged() const {
    std::error_code gone;
    if (std::cmp_equal(std::filesystem::file_size(path_, gone), size_) &&
        std::filesystem::last_write_time(path_, gone) == written_)
      return;
    throw Error(ErrorCode::invalid_path,
                "{:?} changed while it was being sent. Try again once nothing writes to it.", path_.string());
  }

  // Calls `send` with a progress callback. If the file changed, that is thrown in place of any other Error.
  void send_with(const std::function<void(const std::function<void(std::int64_t)>&)>& send) const {
    try {
      send([this](std::int64_t sent) {
        require_unchanged();
        show_status(fmt::format("Uploading {}: {}% of {}", path_.filename().string(),
                                size_ == 0 ? 100 : sent * 100 / size_, bytes_text(size_)));
      });
    } catch (const Error&) {
      require_unchanged();
      throw;
    }
    require_unchanged();
  }

 private:
  std::filesystem::path path_;
  std::int64_t size_;
  std::filesystem::file_time_type written_;
};

// Returns the path of the model's file or folder.
std::filesystem::path root_of(const Bundle& bundle, const std::vector<std::filesystem::path>& files) {
  const BundleFile& first = bundle.files.front();
  std::filesystem::path root = files[first.index];
  for (std::filesystem::path inner = first.path; !inner.empty(); inner = inner.parent_path()) {
    root = root.parent_path();
  }
  return root;
}

Digest send_file(DaemonClient& daemon, const std::filesystem::path& file) {
  const SteadyFile steady(file);
  Digest digest;
  steady.send_with([&](const auto& show_progress) {
    // A large file is sent while it is hashed. The daemon then has that digest, unless the bytes changed on
    // the way.
    std::future<Digest> hashing = std::async(std::launch::async, digest_of_file, file);
    if (steady.size_bytes() >= slow_to_hash_bytes) daemon.offer_blob(file, show_progress);
    show_status("Hashing " + file.filename().string());
    digest = hashing.get();
    if (!daemon.has_blob(digest)) daemon.put_blob(digest, file, show_progress);
  });
  return digest;
}

// Checks the daemon's limit on the number of files before any is uploaded. The daemon counts a manifest's
// files before it looks for them, so this manifest needs no digests.
void require_room_for_the_files(DaemonClient& daemon, const std::string& name, const Bundle& bundle) try {
  constexpr std::size_t quickly_sent = 100;
  if (bundle.files.size() <= quickly_sent) return;
  std::vector<ManifestFile> manifest;
  std::ranges::transform(bundle.files, std::back_inserter(manifest),
                         [](const BundleFile& file) { return ManifestFile{.path = file.path}; });
  daemon.add_models({.name = name, .files = manifest});
} catch (const Error& error) {
  if (error.code() != ErrorCode::missing_blob) throw;
}

// A small file costs nothing to send, and may be a Git LFS pointer, which the daemon then names.
std::optional<WithheldFile> withhold(const Bundle& bundle, const BundleFile& file,
                                     const std::filesystem::path& source) {
  constexpr std::int64_t least_withheld_bytes = std::int64_t{1} << 20;
  if (!is_folder(bundle.format) || !is_weight_file(file.path)) return std::nullopt;
  const SteadyFile steady(source);
  if (steady.size_bytes() < least_withheld_bytes) return std::nullopt;
  show_status("Hashing " + source.filename().string());
  const Digest digest = digest_of_file(source);
  steady.require_unchanged();
  return WithheldFile{.path = file.path, .digest = digest, .size_bytes = steady.size_bytes()};
}

ModelDescription send_model(DaemonClient& daemon, const Bundle& bundle,
                            const std::vector<std::filesystem::path>& files, Sending sending) {
  const std::string full_name =
      is_named_by_path(bundle) ? bundle.name : fmt::format("{}.{}", bundle.name, name_of(bundle.format));
  require_room_for_the_files(daemon, full_name, bundle);
  std::vector<ManifestFile> manifest;
  Omittable<std::vector<WithheldFile>> withheld;
  for (const BundleFile& file : bundle.files) {
    if (const auto kept =
            sending == Sending::graph ? withhold(bundle, file, files[file.index]) : std::nullopt) {
      (withheld ? *withheld : withheld.emplace()).push_back(*kept);
      continue;
    }
    manifest.push_back({.path = file.path.empty() ? files[file.index].filename().string() : file.path,
                        .digest = send_file(daemon, files[file.index])});
  }
  show_status("Inspecting " + bundle.name);
  // Only the daemon can read which external files a model names, and a chain's programs may name more. So the
  // manifest is resubmitted until it stops growing.
  ModelDescription model;
  std::set<std::string> sought;
  for (std::size_t sent_count = 0; sent_count < manifest.size();) {
    sent_count = manifest.size();
    model = daemon.add_models({.name = full_name, .files = manifest, .withheld = withheld}).models.at(0);
    for (const std::string& path : model.external_files.value_or(std::vector<std::string>())) {
      const std::filesystem::path neighbour = files[bundle.files.front().index].parent_path() / path;
      if (!sought.insert(path).second || !is_plain_relative_path(path)) continue;
      download_neighbour(neighbour);
      if (std::filesystem::is_regular_file(neighbour))
        manifest.push_back({.path = path, .digest = send_file(daemon, neighbour)});
    }
  }
  model.name = bundle.name;
  return model;
}

}  // namespace

Digest upload_file(DaemonClient& daemon, const std::filesystem::path& file) {
  Digest digest = send_file(daemon, file);
  daemon.note_sent(digest,
                   {.path = file, .send_again = [file](DaemonClient& client) { send_file(client, file); }});
  return digest;
}

ModelDescription upload_model(DaemonClient& daemon, const Bundle& bundle,
                              const std::vector<std::filesystem::path>& files, Sending sending) {
  constexpr int most_tries = 3;
  for (int tries = 1;; ++tries) {
    try {
      ModelDescription model = send_model(daemon, bundle, files, sending);
      const std::filesystem::path root = root_of(bundle, files);
      daemon.note_sent(model.id, {.path = root, .send_again = [root](DaemonClient& client) {
                                    const LocalModels found = scan_for_models(root);
                                    upload_model(client, found.bundles.at(0), found.files);
                                  }});
      return model;
    } catch (const Error& error) {
      // missing_blob means that the daemon lost a file, or found it damaged, after reporting that it had it.
      if (error.code() != ErrorCode::missing_blob || tries == most_tries) throw;
    }
  }
}

// The daemon keeps the models' files and not the archive, which is therefore sent each time.
ModelList upload_archive(DaemonClient& daemon, const std::filesystem::path& archive) {
  ModelList list;
  SteadyFile(archive).send_with(
      [&](const auto& show_progress) { list = daemon.add_archive(archive, show_progress); });
  for (const ModelDescription& model : list.models) {
    for (const Warning& warning : model.warnings) {
      if (warning.code == name_of(WarningCode::outside_partitions))
        print_notice(printable(fmt::format("{}: {}", model.name, warning.message)));
    }
    daemon.note_sent(model.id, {.path = archive, .send_again = [archive](DaemonClient& client) {
                                  upload_archive(client, archive);
                                }});
  }
  return list;
}

Uploads upload_models(DaemonClient& daemon, const LocalModels& found, Sending sending) {
  Uploads uploads;
  for (const Bundle& bundle : found.bundles) {
    try {
      uploads.models.push_back(upload_model(daemon, bundle, found.files, sending));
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

ModelDescription upload_one_model(DaemonClient& daemon, const std::string& path, Sending sending) {
  const LocalModels found = find_models({path});
  if (!found.stored.empty()) return daemon.get_model(found.stored.front());
  if (found.bundles.size() == 1) return upload_model(daemon, found.bundles.front(), found.files, sending);
  std::size_t count = found.bundles.size();
  if (!found.archives.empty()) {
    const ModelList list = upload_archive(daemon, found.archives.front());
    if (list.refused) throw Error(list.refused->at(0));
    count = list.models.size();
    if (count == 1) return list.models.front();
  }
  throw Error(ErrorCode::invalid_path, "{:?} holds {} models, and each path must lead to one.", path, count);
}

ModelDescription with_its_weights(DaemonClient& daemon, const ModelDescription& model) {
  if (!model.weights_withheld || !daemon.send_again({.model = {.id = model.id}})) return model;
  ModelDescription whole = daemon.get_model(model.id);
  whole.name = model.name;
  return whole;
}

ModelDescription ready_for_check(DaemonClient& daemon, const ModelDescription& model,
                                 const JobRequest& request) {
  return request.simulate.value_or(model.size_bytes <= largest_simulated_by_default_bytes)
             ? with_its_weights(daemon, model)
             : model;
}

}  // namespace aneprof
