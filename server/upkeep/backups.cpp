#include "server/upkeep/backups.hpp"

#include <fcntl.h>

#include "core/values/version.hpp"

namespace aneprof {

BackupManifest Backups::prepare(const std::string& machine) const {
  namespace fs = std::filesystem;
  const std::unique_lock nothing_is_removed = janitor_.hold_off();
  right_of_way_.give_way();
  BackupManifest manifest{.created_at = Timestamp::now(),
                          .aneprof_version = std::string(version()),
                          .machine = machine,
                          .database_id = database_.id()};
  // One copy at a time is enough, because a download of an earlier copy keeps that file open.
  fs::remove_all(directory_.backups());
  blobs_.require_room(database_.size_bytes_of_a_copy());
  const TemporaryDirectory folder(directory_.scratch());
  const fs::path copy = folder.path() / database_file_name;
  const std::shared_ptr<void> occupation = right_of_way_.occupy();
  database_.copy_to(copy);
  manifest.database = {.digest = digest_of_file(copy),
                       .size_bytes = static_cast<std::int64_t>(fs::file_size(copy))};
  fs::create_directories(directory_.backups());
  fs::rename(copy, directory_.backups() / manifest.database.digest.hex());

  // A file is stored before the row that names it, so listing them afterwards misses none.
  for (const StoredBlob& stored : blobs_.list()) {
    if (const std::optional<Blob> blob = blobs_.find(stored.blob.digest)) manifest.files.push_back(*blob);
  }
  std::set<Digest> lost;
  for (auto& [id, model] : RetentionStore(database_).models()) {
    lost.merge(model.files);
  }
  for (const Blob& blob : manifest.files) {
    lost.erase(blob.digest);
  }
  // In a fleet, another daemon may have stored a model since the files were listed.
  std::erase_if(lost, [&](const Digest& file) { return blobs_.find(file).has_value(); });
  if (!lost.empty()) manifest.lost_files.emplace(lost.begin(), lost.end());
  return manifest;
}

void Backups::remove_copy(const Digest& digest) const {
  const std::unique_lock nothing_is_removed = janitor_.hold_off();
  std::filesystem::remove(directory_.backups() / digest.hex());
}

Descriptor Backups::open_copy(const Digest& digest) const {
  const std::unique_lock nothing_is_removed = janitor_.hold_off();
  const std::filesystem::path copy = directory_.backups() / digest.hex();
  if (!std::filesystem::exists(copy))
    throw Error(ErrorCode::not_found,
                "There is no copy of the database with the digest {}. Make one with POST /v1/backups.",
                digest.text());
  return Descriptor::open(copy, O_RDONLY);
}

}  // namespace aneprof
