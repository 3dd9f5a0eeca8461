#include "server/store/sqlite/sqlite_database.hpp"

#include "core/system/exclusive_use.hpp"
#include "core/system/files.hpp"
#include "core/values/error.hpp"
#include "server/store/sql/migrations.hpp"
#include "server/store/sqlite/sqlite_schema.hpp"

namespace aneprof {
namespace {

void run_transaction(SqliteConnection& connection, const std::string& begin,
                     const Database::Transaction& transaction) {
  connection.execute(begin);
  try {
    transaction(connection);
    connection.execute("COMMIT");
  } catch (...) {
    connection.roll_back();
    throw;
  }
}

// Returns why the file cannot be used, or null if it can.
std::optional<std::string> fault_in(const std::filesystem::path& path) try {
  SqliteConnection file(path, SqliteConnection::Access::read_only);
  const std::int64_t format = file.format();
  if (format > current_format()) {
    return fmt::format("has format {}, and this version reads up to {}. Use a newer aneprofd.", format,
                       current_format());
  }
  if (format < baseline_format && (format != 0 || file.query_one("SELECT 1 FROM sqlite_schema")))
    return "is another program's, or from before aneprof's first release. Choose another --data-dir or "
           "--database.";
  const std::string finding = file.query("PRAGMA quick_check(1)").front()["quick_check"].text();
  if (finding == "ok") return std::nullopt;
  return fmt::format("is damaged: {:?}. Restore a backup into a new --data-dir.", finding);
} catch (const Error& error) {
  if (error.code() == ErrorCode::disk_full) throw;
  return fmt::format(
      "is damaged or cannot be opened. {} Check its permissions, or restore a backup into a new --data-dir.",
      error.what());
}

std::filesystem::path checked(const std::filesystem::path& path) {
  // A journal is left only by a start that was killed while it turned WAL on, and needs a writer to undo it.
  if (!std::filesystem::exists(path) || std::filesystem::exists(path.native() + "-journal")) return path;
  if (const std::optional<std::string> fault = fault_in(path))
    throw Error(ErrorCode::internal, "The database {:?} {} It was left untouched.", path.string(), *fault);
  return path;
}

}  // namespace

SqliteDatabase::SqliteDatabase(std::filesystem::path path)
    : path_(std::move(path)),
      lock_(claim_exclusively(path_.native() + ".lock", path_, "--database")),
      writer_(checked(path_)) {
  if (const std::int64_t format = writer_.format(); format > 0 && format < current_format()) {
    const std::string backup = fmt::format("{}.format-{}", path_.string(), format);
    std::filesystem::remove(backup + ".part");
    copy_to(backup + ".part");
    move_into_place(backup + ".part", backup);
  }
  // Without the limit, the log would stay as large as the largest transaction made it.
  writer_.run_script("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8388608");
  write([](Connection& connection) {
    if (connection.format() == 0) create_sqlite_tables(connection);
    migrate(connection);
  });
}

void SqliteDatabase::copy_to(const std::filesystem::path& file) {
  SqliteConnection(path_).execute("VACUUM INTO ?", {file.string()});
}

std::int64_t SqliteDatabase::size_bytes() {
  return static_cast<std::int64_t>(std::filesystem::file_size(path_));
}

void SqliteDatabase::read(const Transaction& transaction) {
  std::unique_ptr<SqliteConnection> reader = take_reader();
  run_transaction(*reader, "BEGIN", transaction);
  const std::scoped_lock lock(readers_mutex_);
  idle_readers_.push_back(std::move(reader));
}

void SqliteDatabase::write_rows(const Transaction& transaction, Durability durability) {
  const std::scoped_lock lock(writer_mutex_);
  writer_.run_script(durability == Durability::relaxed ? "PRAGMA synchronous = NORMAL"
                                                       : "PRAGMA synchronous = FULL");
  run_transaction(writer_, "BEGIN IMMEDIATE", transaction);
}

void SqliteDatabase::write_in_bulk(const Transaction& transaction) {
  write([&](Connection& connection) {
    writer_.set_cache(SqliteConnection::Cache::large);
    try {
      transaction(connection);
    } catch (...) {
      writer_.set_cache(SqliteConnection::Cache::small);
      throw;
    }
    writer_.set_cache(SqliteConnection::Cache::small);
  });
}

std::unique_ptr<SqliteConnection> SqliteDatabase::take_reader() {
  const std::scoped_lock lock(readers_mutex_);
  if (idle_readers_.empty()) return std::make_unique<SqliteConnection>(path_);
  std::unique_ptr<SqliteConnection> reader = std::move(idle_readers_.back());
  idle_readers_.pop_back();
  return reader;
}

}  // namespace aneprof
