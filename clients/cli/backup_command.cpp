#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <set>

#include "clients/cli/commands.hpp"
#include "clients/cli/local_daemon.hpp"
#include "clients/cli/report_output.hpp"
#include "core/bundle/bundle.hpp"
#include "core/documents/daemon_address.hpp"
#include "core/report/quantities.hpp"
#include "core/report/table.hpp"
#include "core/system/exclusive_use.hpp"
#include "core/system/files.hpp"
#include "core/system/sha256.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;
using ByteSink = std::function<void(std::string_view)>;

// A backup is a folder with the manifest, and with each file that it lists under its digest. The manifest is
// replaced last, so a backup that is cut off leaves the one before it whole.
constexpr const char* manifest_name = "backup.json";
constexpr const char* files_name = "backup-files";
constexpr const char* partial_name = "incoming.part";

// Returns false, and leaves `to` as it was, if the bytes do not have the digest.
bool write_checked(const Digest& digest, const fs::path& to, mode_t mode,
                   const std::function<void(const ByteSink&)>& pour) {
  const fs::path partial = to.parent_path() / partial_name;
  fs::remove(partial);
  const Descriptor file = Descriptor::open(partial, O_WRONLY | O_CREAT | O_EXCL, mode);
  Sha256 hash;
  pour([&](std::string_view bytes) {
    hash.add(bytes);
    file.write_all(bytes);
  });
  if (hash.finish() != digest) {
    fs::remove(partial);
    return false;
  }
  move_into_place(partial, to);
  return true;
}

std::vector<Blob> everything_in(const BackupManifest& manifest) {
  std::vector<Blob> all = manifest.files;
  all.push_back(manifest.database);
  return all;
}

BackupSummary summary_of(const BackupManifest& manifest, const fs::path& folder) {
  BackupSummary summary{.folder = folder, .created_at = manifest.created_at};
  for (const Blob& blob : everything_in(manifest)) {
    ++summary.files;
    summary.size_bytes += blob.size_bytes;
  }
  return summary;
}

void require_new_or_a_backup(const fs::path& folder) {
  if (!fs::exists(folder) || fs::exists(folder / files_name)) return;
  const auto is_litter = [](const fs::directory_entry& entry) {
    return is_finder_litter(entry.path().filename().native());
  };
  if (fs::is_directory(folder) && std::all_of(fs::directory_iterator(folder), {}, is_litter)) return;
  throw Error(ErrorCode::invalid_path, "{:?} is there already, and is not a backup. Name a new folder.",
              folder.string());
}

BackupManifest read_manifest(const fs::path& folder) try {
  return from_json_text<BackupManifest>(read_file(folder / manifest_name));
} catch (const std::exception& exception) {
  throw Error(ErrorCode::invalid_path, "{:?} is not a finished backup. {}", folder.string(),
              exception.what());
}

// A daemon whose data was lost starts anew, and its next nightly backup must not replace the good one.
void require_same_database(const fs::path& folder, const BackupManifest& manifest) {
  if (!fs::exists(folder / manifest_name) || read_manifest(folder).database_id == manifest.database_id)
    return;
  throw Error(ErrorCode::invalid_path,
              "{:?} is the backup of another database, and was left as it is. Check --url or --data-dir, or "
              "name a new folder.",
              folder.string());
}

BackupSummary back_up(DaemonClient& daemon, const fs::path& folder) {
  const BackupManifest manifest = daemon.prepare_backup();
  const fs::path files = folder / files_name;
  make_private_directory(folder);
  fs::create_directories(files);
  const Descriptor turn = Descriptor::open(files, O_RDONLY);
  if (::flock(turn.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw Error(ErrorCode::invalid_path, "Another backup is being written to {:?}.", folder.string());
  require_same_database(folder, manifest);

  BackupSummary summary = summary_of(manifest, folder);
  std::set<Digest> listed;
  for (const Blob& blob : everything_in(manifest)) {
    show_status(fmt::format("Copying file {} of {}", listed.size() + 1, summary.files));
    listed.insert(blob.digest);
    const fs::path file = files / blob.digest.hex();
    if (fs::exists(file) && digest_of_file(file) == blob.digest) continue;
    const auto fetch =
        blob.digest == manifest.database.digest ? &DaemonClient::get_database_copy : &DaemonClient::get_blob;
    if (!write_checked(blob.digest, file, S_IRUSR,
                       [&](const ByteSink& sink) { (daemon.*fetch)(blob.digest, sink); })) {
      throw Error(ErrorCode::internal,
                  "The daemon's file {}/{} is damaged. Remove it from the data folder, and back up again. "
                  "The next upload of its model brings it back.",
                  blobs_folder_name, blob.digest.hex());
    }
    summary.copied_bytes += blob.size_bytes;
  }
  write_file(files / partial_name, to_json_text(manifest) + '\n');
  move_into_place(files / partial_name, folder / manifest_name);
  for (const fs::directory_entry& entry : fs::directory_iterator(files)) {
    const std::optional<Digest> digest = Digest::of_file_name(entry.path().filename().native());
    if (digest && !listed.contains(*digest)) fs::remove(entry.path());
  }
  return summary;
}

// The database comes last, so a restore that is cut off can be run again.
BackupSummary restore(const fs::path& folder, const fs::path& data) {
  const BackupManifest manifest = read_manifest(folder);
  const fs::path database = data / database_file_name;
  if (fs::exists(database) || fs::exists(database.native() + "-wal")) {
    throw Error(
        ErrorCode::invalid_path,
        "{:?} has a database already. Stop its daemon and move the folder aside, or give a new --data-dir.",
        data.string());
  }
  make_private_directory(data);
  const Descriptor lock = claim_exclusively(data / daemon_lock_file_name, data, "--data-dir");
  fs::create_directories(data / blobs_folder_name);
  const auto copy = [&](const Blob& blob, const fs::path& to, mode_t mode) {
    const fs::path from = folder / files_name / blob.digest.hex();
    show_status("Restoring " + blob.digest.text());
    if (fs::exists(from) &&
        write_checked(blob.digest, to, mode, [&](const ByteSink& sink) { read_in_chunks(from, sink); }))
      return;
    throw Error(ErrorCode::invalid_path, "{:?} is missing or damaged, so the backup was not restored.",
                from.string());
  };
  for (const Blob& blob : manifest.files) {
    copy(blob, data / blobs_folder_name / blob.digest.hex(), S_IRUSR);
  }
  write_file(data / machine_name_file_name, manifest.machine + '\n');
  copy(manifest.database, database, S_IRUSR | S_IWUSR);
  BackupSummary summary = summary_of(manifest, data);
  summary.copied_bytes = summary.size_bytes;
  return summary;
}

}  // namespace

ExitStatus run_backup(const Invocation& invocation) {
  const fs::path folder = invocation.paths.at(0);
  if (invocation.restore) {
    const BackupSummary summary =
        restore(folder, invocation.data_directory.empty() ? local_data_directory()
                                                          : fs::path(invocation.data_directory));
    print_document(
        invocation, summary,
        fmt::format("Restored the backup of {} UTC into {}. Start aneprofd with that --data-dir.\n",
                    time_text(summary.created_at), printable(summary.folder)));
    return ExitStatus::fine;
  }
  require_new_or_a_backup(folder);
  const BackupSummary summary = back_up(BorrowedDaemon(invocation).client(), folder);
  print_document(invocation, summary,
                 fmt::format("Backed up {} ({}, of which {} was new) to {}.\n",
                             count_text(summary.files, "file", "files"), bytes_text(summary.size_bytes),
                             bytes_text(summary.copied_bytes), printable(summary.folder)));
  return ExitStatus::fine;
}

}  // namespace aneprof
