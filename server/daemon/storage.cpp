#include "server/daemon/storage.hpp"

#include <spdlog/spdlog.h>

#include "core/report/parts/quantities.hpp"
#include "core/system/stopwatch.hpp"
#include "server/fleet/fleet_lab.hpp"
#include "server/fleet/one_machine_lab.hpp"
#include "server/store/blobs/local_blobs.hpp"
#include "server/store/lab_copy.hpp"
#include "server/store/sqlite/sqlite_database.hpp"
#include "server/store/token_store.hpp"

namespace aneprof {

std::unique_ptr<Database> open_database(const Settings& settings, const DataDirectory& directory) {
  if (settings.postgres_url.empty()) {
    if (settings.database_file.empty() && settings.copy_to_url.empty()) directory.require_no_fleet_mark();
    directory.require_the_database_of_its_blobs();
    auto database = std::make_unique<SqliteDatabase>(directory.database());
    if (std::filesystem::exists(directory.restore_mark_file())) {
      suspend_tokens_after_restore(*database);
      std::filesystem::remove(directory.restore_mark_file());
      spdlog::warn(
          "This lab was restored from a backup. No token works until `aneprof token confirm` names it");
    }
    return database;
  }
  // PostgreSQL must release a frozen daemon's locks well before any lease expires.
  auto database = std::make_unique<PostgresDatabase>(
      PostgresAddress{.url = settings.postgres_url, .longest_silence_s = settings.lease_s / 3});
  require_no_unfinished_copy(*database);
  if (std::filesystem::exists(directory.database()) &&
      !std::filesystem::exists(directory.fleet_mark_file()) &&
      !is_a_copy_of(*database, SqliteDatabase(directory.database()).id())) {
    spdlog::warn(
        "The jobs and the history in {:?} are not in PostgreSQL. --copy-to brings them to an empty one",
        directory.database().string());
  }
  write_file(directory.fleet_mark_file(), "");
  return database;
}

std::unique_ptr<BlobStore> open_blobs(const Settings& settings, const DataDirectory& directory,
                                      Database& database, Leases& leases, RightOfWay& right_of_way) {
  const std::int64_t min_free_bytes = settings.limits.min_free_bytes;
  if (settings.postgres_url.empty())
    return std::make_unique<LocalBlobs>(directory, leases, min_free_bytes,
                                        [&right_of_way] { right_of_way.give_way(); });
  return std::make_unique<SharedBlobs>(
      database, directory, settings.shared_files, min_free_bytes,
      TransferPauses{.while_sending = [&right_of_way] { right_of_way.give_way(); },
                     .while_fetching = [&right_of_way] { right_of_way.wait_for_the_loop(); }});
}

std::unique_ptr<Lab> open_lab(const Settings& settings, const DataDirectory& directory, Database& database,
                              Machine machine) {
  const bool has_worker = !settings.no_worker;
  if (settings.postgres_url.empty())
    return std::make_unique<OneMachineLab>(std::move(machine), database, has_worker);
  return std::make_unique<FleetLab>(std::move(machine), database,
                                    FleetLab::Membership{.has_worker = has_worker,
                                                         .lease_s = settings.lease_s,
                                                         .kept_outcome_file = directory.kept_outcome_file()});
}

void copy_to_postgres(const Settings& settings) {
  const std::filesystem::path file = settings.database_file.empty()
                                         ? std::filesystem::path(settings.data_directory) / database_file_name
                                         : std::filesystem::path(settings.database_file);
  if (!std::filesystem::exists(file))
    throw Error(ErrorCode::not_found, "There is no database {:?} to copy. Check --data-dir.", file.string());
  const DataDirectory directory(settings.data_directory, settings.database_file);
  const std::unique_ptr<Database> from = open_database(settings, directory);
  Leases leases;
  const LocalBlobs from_blobs(directory, leases, 0);
  PostgresDatabase to({.url = settings.copy_to_url});
  const SharedBlobs to_blobs(to, directory, settings.shared_files, 0);

  Stopwatch silence;
  const CopyReport report =
      copy_lab(*from, from_blobs, to, to_blobs, [&](std::int64_t done, std::int64_t files) {
        if (silence.seconds() < 5) return;
        spdlog::info("Copied {} of {} files", done, files);
        silence = Stopwatch();
      });
  if (report.was_copied_before) {
    fmt::print("This lab was copied there before. Nothing was changed, and nothing newer was added.\n");
    return;
  }
  fmt::print(
      "Copied {}, {}, {}, {} and {}. Start aneprofd with that URL as its --database, and with the same "
      "--machine as before, which its history goes by.\n",
      count_text(report.jobs, "job", "jobs"), count_text(report.models, "model", "models"),
      count_text(report.files, "file", "files"), count_text(report.tokens, "token", "tokens"),
      count_text(report.points, "point of history", "points of history"));
}

}  // namespace aneprof
