#include "clients/cli/web/hub_cache.hpp"

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/file.h>

#include <algorithm>
#include <set>
#include <utility>

#include "clients/cli/local/environment.hpp"
#include "clients/cli/web/hub_api.hpp"
#include "core/report/parts/wrapping.hpp"
#include "core/system/descriptor.hpp"
#include "core/system/files.hpp"
#include "core/system/platform.hpp"
#include "core/system/sha256.hpp"
#include "core/text/suggestion.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

fs::path cache_root() {
  return (fs::absolute(environment_value("ANEPROF_CACHE_DIR").value_or(default_cache_directory())) / "hub")
      .lexically_normal();
}

// Holds what has been downloaded of one commit, as OWNER/NAME/COMMIT/NAME/PATH. The name is there twice
// because a repository that is itself a package gives the model its name.
class Snapshot {
 public:
  explicit Snapshot(HubAddress address) : address_(std::move(address)) {
    if (!fs::exists(folder() / "files.json") || address_.revision.size() != commit_length)
      address_.revision = api_.commit_of(address_);
    fs::create_directories(folder());
    lock_ = Descriptor::open(folder() / "lock", O_WRONLY | O_CREAT);
    if (::flock(lock_.number(), LOCK_EX) != 0) throw_errno("Cannot lock the cache");
    if (!fs::exists(folder() / "files.json")) save_list();
    for (const json& row : json::parse(read_file(folder() / "files.json"))) {
      files_.push_back({.path = row.at(0), .size_bytes = row.at(1), .sha256 = row.at(2)});
    }
  }

  const std::vector<HubFile>& files() const { return files_; }

  fs::path place_of(const std::string& path) const {
    const fs::path root = folder() / fs::path(address_.repository).filename();
    return path.empty() ? root : root / path;
  }

  void fetch(const HubFile& file) {
    const fs::path place = place_of(file.path);
    std::error_code absent;
    if (std::cmp_equal(fs::file_size(place, absent), file.size_bytes)) return;
    const fs::path partial = folder() / (digest_of_bytes(file.path).hex() + ".part");
    api_.download(address_, file, partial);
    fs::create_directories(place.parent_path());
    move_into_place(partial, place);
  }

 private:
  static constexpr std::size_t commit_length = 40;

  fs::path folder() const { return cache_root() / address_.repository / address_.revision; }

  void save_list() {
    json rows = json::array();
    for (const HubFile& file : api_.list_files(address_)) {
      rows.push_back({file.path, file.size_bytes, file.sha256});
    }
    write_file(folder() / "files.part", rows.dump());
    move_into_place(folder() / "files.part", folder() / "files.json");
  }

  HubAddress address_;
  HubApi api_;
  Descriptor lock_;
  std::vector<HubFile> files_;
};

[[noreturn]] void refuse_missing(const HubAddress& address, const std::vector<HubFile>& files) {
  std::set<std::string> known;
  for (const HubFile& file : files) {
    for (fs::path path = file.path; !path.empty(); path = path.parent_path()) {
      if (format_of_name(path.filename()) || contents_name_of_archive(path.filename())) known.insert(path);
    }
  }
  throw Error(ErrorCode::invalid_path, "There is nothing at {}. {}", address.text(),
              known.empty() ? "The repository has no model that aneprof takes."
                            : suggest(address.path, {known.begin(), known.end()}));
}

std::string location_of(const Bundle& bundle, const std::vector<const HubFile*>& files) {
  const BundleFile& first = bundle.files.front();
  const std::string& path = files[first.index]->path;
  return first.path.empty()
             ? path
             : path.substr(0, std::max(path.size(), first.path.size() + 1) - first.path.size() - 1);
}

}  // namespace

fs::path download_from_hub(const HubAddress& address) {
  Snapshot snapshot(address);
  const std::string folder = address.path.empty() ? "" : address.path + '/';
  std::vector<const HubFile*> files;
  std::vector<std::string> paths;
  for (const HubFile& file : snapshot.files()) {
    if (file.path != address.path && !file.path.starts_with(folder)) continue;
    files.push_back(&file);
    paths.push_back(file.path == address.path ? "" : file.path.substr(folder.size()));
  }
  if (files.empty()) refuse_missing(address, snapshot.files());
  const std::string name = snapshot.place_of(address.path).filename();
  if (paths.front().empty() && contents_name_of_archive(name)) {
    snapshot.fetch(*files.front());
    return snapshot.place_of(address.path);
  }

  const std::vector<Bundle> bundles = find_bundles(name, paths);
  std::vector<std::string> locations;
  std::ranges::transform(bundles, std::back_inserter(locations),
                         [&](const Bundle& bundle) { return location_of(bundle, files); });
  // A repository often holds many variants, of a gigabyte each.
  if (address.path.empty() && bundles.size() > 1)
    throw Error(ErrorCode::invalid_path,
                "hf://{} holds {} models: {}. Add the path of one, or of their folder.", address.repository,
                bundles.size(), some_of(locations, 300));
  for (const Bundle& bundle : bundles) {
    for (const BundleFile& file : bundle.files) {
      snapshot.fetch(*files[file.index]);
    }
  }
  return snapshot.place_of(bundles.size() == 1 ? locations.front() : address.path);
}

std::optional<HubAddress> hub_address_of(const fs::path& path) {
  constexpr std::size_t depth = 4;
  const fs::path relative = fs::absolute(path).lexically_normal().lexically_relative(cache_root());
  const std::vector<fs::path> parts(relative.begin(), relative.end());
  if (parts.size() < depth || parts.front() == "..") return std::nullopt;
  fs::path inner;
  std::for_each(parts.begin() + depth, parts.end(), [&](const fs::path& part) { inner /= part; });
  return HubAddress{.repository = parts[0] / parts[1], .revision = parts[2], .path = inner};
}

void download_neighbour(const fs::path& path) {
  const std::optional<HubAddress> address = hub_address_of(path);
  if (!address) return;
  Snapshot snapshot(*address);
  const auto file = std::ranges::find(snapshot.files(), address->path, &HubFile::path);
  if (file != snapshot.files().end()) snapshot.fetch(*file);
}

LocalModels find_models(std::vector<std::string> arguments) {
  for (std::string& argument : arguments) {
    if (HubAddress::looks_like(argument)) argument = download_from_hub(HubAddress::parse(argument));
  }
  return scan_for_models(arguments);
}

}  // namespace aneprof
