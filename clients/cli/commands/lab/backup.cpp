#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <set>

#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/client_flags.hpp"
#include "clients/cli/local/backup_folder.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "core/bundle/bundle.hpp"
#include "core/protocol/daemon_address.hpp"
#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/system/exclusive_use.hpp"
#include "core/system/files.hpp"
#include "core/system/sha256.hpp"

namespace aneprof {
namespace {

struct BackupOptions : DataFolderOptions {
  std::vector<std::string> paths;
  bool restore = false;
  bool list_generations = false;
  std::optional<std::string> generation;
  int keep_backups = 10;
  int keep_backup_days = 30;
};

void add_backup_flags(CLI::App& app, BackupOptions& options) {
  app.add_option("folder", options.paths,
                 "The backup's folder. If it already holds a backup, a new generation is added")
      ->required()
      ->expected(1);
  CLI::Option* restore = app.add_flag("--restore", options.restore,
                                      "Restore the backup into a new data folder, instead of making a backup")
                             ->excludes("--url");
  app.add_option("--generation", options.generation,
                 "The generation to restore, as --list names it. By default the latest")
      ->type_name("NAME")
      ->needs(restore);
  CLI::Option* list = app.add_flag("--list", options.list_generations,
                                   "List the backup's generations, instead of making a backup")
                          ->excludes(restore);
  app.add_option("--keep", options.keep_backups, "How many of the latest generations to keep")
      ->check(CLI::PositiveNumber)
      ->capture_default_str()
      ->excludes(restore, list);
  app.add_option("--keep-days", options.keep_backup_days,
                 "Also keep the last generation of each day, for this many days")
      ->check(CLI::Range(0, 100'000))
      ->capture_default_str()
      ->excludes(restore, list);
  add_data_directory(app, options);
}

namespace fs = std::filesystem;
using ByteSink = std::function<void(std::string_view)>;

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

BackupSummary summary_of(const Generation& generation, const fs::path& folder) {
  const BackupManifest& manifest = generation.manifest;
  BackupSummary summary{.folder = folder, .created_at = manifest.created_at, .generation = generation.name};
  for (const Blob& blob : everything_in(manifest)) {
    ++summary.files;
    summary.size_bytes += blob.size_bytes;
  }
  return summary;
}

void require_new_or_a_backup(const fs::path& folder) {
  if (!fs::exists(folder) || fs::exists(BackupFolder(folder).files())) return;
  const auto is_litter = [](const fs::directory_entry& entry) {
    return is_finder_litter(entry.path().filename().native());
  };
  if (fs::is_directory(folder) && std::all_of(fs::directory_iterator(folder), {}, is_litter)) return;
  throw Error(ErrorCode::invalid_path, "{:?} is there already, and is not a backup. Name a new folder.",
              folder.string());
}

std::vector<Generation> require_generations(const fs::path& folder) {
  std::vector<Generation> generations = BackupFolder(folder).generations();
  if (generations.empty())
    throw Error(ErrorCode::invalid_path, "{:?} is not a finished backup.", folder.string());
  return generations;
}

// A daemon that lost its data starts a new database, whose nightly backups must not push out the good ones.
void require_same_database(const fs::path& folder, const BackupManifest& manifest) {
  const std::vector<Generation> earlier = BackupFolder(folder).generations();
  if (earlier.empty() || earlier.front().manifest.database_id == manifest.database_id) return;
  throw Error(ErrorCode::invalid_path,
              "{:?} is the backup of another database, and was left as it is. Check --url or --data-dir, or "
              "name a new folder.",
              folder.string());
}

bool has_sound_copy(const BackupFolder& backup, const Digest& digest) {
  return fs::exists(backup.file_of(digest)) && digest_of_file(backup.file_of(digest)) == digest;
}

// Returns the number of bytes copied, which is 0 if the backup already has an intact copy.
std::int64_t fetch_into(const BackupFolder& backup, const Blob& blob,
                        const std::function<void(const ByteSink&)>& pour) {
  if (has_sound_copy(backup, blob.digest)) return 0;
  if (write_checked(blob.digest, backup.file_of(blob.digest), S_IRUSR, pour)) return blob.size_bytes;
  throw Error(ErrorCode::internal, "The daemon's file {} arrived damaged. Check its disk, and back up again.",
              blob.digest.text());
}

// Retries, because the daemon keeps one copy of its database at a time and another backup can replace it.
BackupManifest fetch_database(DaemonClient& daemon, const fs::path& folder, std::int64_t& copied_bytes) {
  constexpr int most_tries = 5;
  for (int tries = 1;; ++tries) {
    BackupManifest manifest = daemon.prepare_backup();
    const Digest& digest = manifest.database.digest;
    try {
      require_same_database(folder, manifest);
      copied_bytes += fetch_into(BackupFolder(folder), manifest.database,
                                 [&](const ByteSink& sink) { daemon.get_database_copy(digest, sink); });
      daemon.delete_database_copy(digest);
      return manifest;
    } catch (const Error& error) {
      daemon.delete_database_copy(digest);
      if (error.code() != ErrorCode::not_found || tries == most_tries) throw;
    }
  }
}

// Keeps each file that the daemon has lost if an earlier generation has it. Returns the digests of the rest.
std::vector<std::string> carry_over_lost_files(const BackupFolder& backup, BackupManifest& manifest) {
  std::vector<std::string> beyond_help;
  for (const Digest& digest : manifest.lost_files.value_or(std::vector<Digest>())) {
    if (has_sound_copy(backup, digest)) {
      manifest.files.push_back(
          {.digest = digest, .size_bytes = static_cast<std::int64_t>(fs::file_size(backup.file_of(digest)))});
    } else {
      beyond_help.push_back(digest.text());
    }
  }
  return beyond_help;
}

ExitStatus back_up(const BackupOptions& options, const fs::path& folder) {
  require_new_or_a_backup(folder);
  BorrowedDaemon borrowed(options);
  DaemonClient& daemon = borrowed.client();
  const BackupFolder backup(folder);
  make_private_directory(folder);
  fs::create_directories(backup.files());
  const Descriptor lock = Descriptor::open(backup.files(), O_RDONLY);
  if (::flock(lock.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw Error(ErrorCode::invalid_path, "Another backup is being written to {:?}.", folder.string());

  std::int64_t copied_bytes = 0;
  BackupManifest manifest = fetch_database(daemon, folder, copied_bytes);
  for (std::size_t number = 0; const Blob& blob : manifest.files) {
    show_status(fmt::format("Copying file {} of {}", ++number, manifest.files.size()));
    copied_bytes +=
        fetch_into(backup, blob, [&](const ByteSink& sink) { daemon.get_blob(blob.digest, sink); });
  }
  const std::vector<std::string> lost = carry_over_lost_files(backup, manifest);
  BackupSummary summary = summary_of(backup.add(manifest), folder);
  summary.copied_bytes = copied_bytes;
  backup.thin_out(options.keep_backups, options.keep_backup_days);

  print_document(
      options, summary,
      fmt::format("Backed up {} ({}, of which {} was new) to {}, as the generation {}.\n",
                  count_text(summary.files, "file", "files"), bytes_text(summary.size_bytes),
                  bytes_text(summary.copied_bytes), printable(summary.folder), summary.generation));
  if (lost.empty()) return ExitStatus::fine;
  print_notice(
      fmt::format("aneprof: The backup lacks files that are damaged or gone on the daemon: {}. Upload their "
                  "models again, or delete them.",
                  fmt::join(lost, ", ")));
  return ExitStatus::job_failed;
}

ExitStatus list_generations(const BackupOptions& options, const fs::path& folder) {
  BackupGenerations list;
  Table table({Align::left, Align::right, Align::right});
  table.add({"Generation", "Files", "Size"});
  for (const Generation& generation : require_generations(folder)) {
    const BackupSummary& summary = list.generations.emplace_back(summary_of(generation, folder));
    table.add({summary.generation, grouped_text(summary.files), bytes_text(summary.size_bytes)});
  }
  print_document(options, list, table.text());
  return ExitStatus::fine;
}

// `name` may be a prefix, such as a date, which selects the latest generation that matches.
Generation choose_generation(const fs::path& folder, const std::optional<std::string>& name) {
  for (Generation& generation : require_generations(folder)) {
    if (generation.name.starts_with(name.value_or(""))) return std::move(generation);
  }
  throw Error(ErrorCode::not_found, "The backup has no generation {:?}. --list shows those that it has.",
              name.value_or(""));
}

// The database is copied last, so an interrupted restore can be run again.
BackupSummary restore(const fs::path& folder, const Generation& generation, const fs::path& data) {
  const BackupManifest& manifest = generation.manifest;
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
    const fs::path from = BackupFolder(folder).file_of(blob.digest);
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
  write_file(data / restore_mark_file_name, "");
  copy(manifest.database, database, S_IRUSR | S_IWUSR);
  BackupSummary summary = summary_of(generation, data);
  summary.copied_bytes = summary.size_bytes;
  return summary;
}

ExitStatus run_backup(const BackupOptions& options) {
  const fs::path folder = options.paths.at(0);
  if (options.list_generations) return list_generations(options, folder);
  if (!options.restore) return back_up(options, folder);
  const BackupSummary summary =
      restore(folder, choose_generation(folder, options.generation),
              options.data_directory.empty() ? local_data_directory() : fs::path(options.data_directory));
  print_document(options, summary,
                 fmt::format("Restored the backup of {} UTC into {}. Start aneprofd with that --data-dir.\n",
                             time_text(summary.created_at), printable(summary.folder)));
  print_notice(
      "No token works until an admin confirms it. `aneprof token list` shows them, and `aneprof token "
      "confirm` "
      "takes their names, or `owner` in a lab that uses none.");
  return ExitStatus::fine;
}

}  // namespace

void add_backup_command(CommandGroup& commands) {
  commands.add("backup", "Back up all of a running daemon's data to a folder, or restore a backup",
               run_backup, add_backup_flags);
}

}  // namespace aneprof
