#include "clients/cli/local/backup_folder.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/json/json_text.hpp"
#include "core/system/files.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

BackupManifest read_backup_manifest(const fs::path& file) try {
  return from_json_text<BackupManifest>(read_file(file));
} catch (const std::exception& exception) {
  throw Error(ErrorCode::invalid_path, "{:?} is damaged. Move it out of the backup to go on without it. {}",
              file.string(), exception.what());
}

std::string generation_name_of(const BackupManifest& manifest) {
  std::string name = manifest.created_at.text();
  std::ranges::replace(name, ':', '-');
  return name;
}

}  // namespace

std::vector<Blob> everything_in(const BackupManifest& manifest) {
  std::vector<Blob> all = manifest.files;
  all.push_back(manifest.database);
  return all;
}

// The latest manifest is also in the backup's root, which is the only place where version 0.1.0 writes it.
std::vector<Generation> BackupFolder::generations() const {
  std::vector<fs::path> paths;
  if (fs::exists(latest_manifest())) paths.push_back(latest_manifest());
  if (fs::exists(manifests())) {
    std::copy_if(fs::directory_iterator(manifests()), {}, std::back_inserter(paths),
                 [](const fs::path& path) {
                   return path.extension() == ".json" && !path.filename().native().starts_with('.');
                 });
  }
  std::map<std::string, BackupManifest, std::greater<>> by_name;
  for (const fs::path& path : paths) {
    BackupManifest manifest = read_backup_manifest(path);
    by_name[generation_name_of(manifest)] = std::move(manifest);
  }
  std::vector<Generation> found;
  found.reserve(by_name.size());
  for (auto& [name, manifest] : by_name) {
    found.push_back({.name = name, .manifest = std::move(manifest)});
  }
  return found;
}

void BackupFolder::write_manifest(const BackupManifest& manifest, const fs::path& to) const {
  const fs::path partial = files() / "manifest.part";
  write_file(partial, to_json_text(manifest) + '\n');
  move_into_place(partial, to);
}

Generation BackupFolder::add(const BackupManifest& manifest) const {
  fs::create_directories(manifests());
  std::vector<BackupManifest> to_file = {manifest};
  if (fs::exists(latest_manifest())) to_file.push_back(read_backup_manifest(latest_manifest()));
  for (const BackupManifest& one : to_file) {
    write_manifest(one, manifests() / (generation_name_of(one) + ".json"));
  }
  write_manifest(manifest, latest_manifest());
  return {.name = generation_name_of(manifest), .manifest = manifest};
}

void BackupFolder::thin_out(int count, int days) const {
  constexpr double seconds_in_a_day = 86'400;
  constexpr std::size_t date_length = 10;
  const Timestamp oldest = Timestamp::now().plus_seconds(-days * seconds_in_a_day);
  const std::string just_made = generation_name_of(read_backup_manifest(latest_manifest()));
  std::set<std::string> days_seen;
  std::set<Digest> needed;
  for (int place = 0; const Generation& generation : generations()) {
    const bool ends_its_day = days_seen.insert(generation.name.substr(0, date_length)).second;
    if (place++ >= count && generation.name != just_made &&
        (!ends_its_day || generation.manifest.created_at < oldest)) {
      fs::remove(manifests() / (generation.name + ".json"));
      continue;
    }
    std::ranges::transform(everything_in(generation.manifest), std::inserter(needed, needed.end()),
                           &Blob::digest);
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(files())) {
    const std::optional<Digest> digest = Digest::of_file_name(entry.path().filename().native());
    if (digest && !needed.contains(*digest)) fs::remove(entry.path());
  }
}

}  // namespace aneprof
