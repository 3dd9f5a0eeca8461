#include "server/store/sqlite/sqlite_connection.hpp"

#include <sqlite3.h>

#include "core/values/error.hpp"
#include "server/store/sql/dialect.hpp"

namespace aneprof {
namespace {

// Only an outside reader, such as the sqlite3 shell, ever makes the daemon wait.
constexpr int busy_timeout_ms = 10'000;

SqlValue read_column(sqlite3_stmt* statement, int column) {
  switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL: return {};
    case SQLITE_INTEGER: return std::int64_t{sqlite3_column_int64(statement, column)};
    case SQLITE_FLOAT: return sqlite3_column_double(statement, column);
    default:
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
      return std::string(text, sqlite3_column_bytes(statement, column));
  }
}

Row::Names column_names(sqlite3_stmt* statement) {
  std::vector<std::string> names(sqlite3_column_count(statement));
  for (int column = 0; std::string& name : names) {
    name = sqlite3_column_name(statement, column++);
  }
  return std::make_shared<const std::vector<std::string>>(std::move(names));
}

int release_for_reuse(sqlite3_stmt* statement) {
  sqlite3_reset(statement);
  return sqlite3_clear_bindings(statement);
}

}  // namespace

SqliteConnection::SqliteConnection(const std::filesystem::path& path, Access access)
    : handle_(nullptr, sqlite3_close) {
  sqlite3* handle = nullptr;
  const int flags =
      access == Access::read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  const int status = sqlite3_open_v2(path.c_str(), &handle, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  check(status);
  sqlite3_busy_timeout(handle, busy_timeout_ms);
  // Otherwise many statements are planned anew whenever they get other parameters.
  check(sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_QPSG, 1, nullptr));
  // Without fullfsync, macOS leaves a commit in the drive's cache.
  run_script("PRAGMA foreign_keys = ON; PRAGMA fullfsync = ON");
  set_cache(Cache::small);
}

void SqliteConnection::set_cache(Cache cache) {
  run_script(cache == Cache::small ? "PRAGMA cache_size = -256" : "PRAGMA cache_size = -32768");
}

std::vector<Row> SqliteConnection::fetch_rows(const std::string& sql, const SqlValues& parameters) {
  std::vector<Row> rows;
  step_through(sql, parameters, [&](Row row) { rows.push_back(std::move(row)); });
  return rows;
}

void SqliteConnection::send(const std::string& sql, const SqlValues& parameters) {
  query(sql, parameters);
}

void SqliteConnection::scan(const std::string& sql, const std::function<void(Row)>& take) {
  step_through(sql, {}, take);
}

void SqliteConnection::step_through(const std::string& sql, const SqlValues& parameters,
                                    const std::function<void(Row)>& take) {
  const Statement statement(prepare(sql), release_for_reuse);
  bind(statement.get(), parameters);
  Row::Names names;
  int status = SQLITE_OK;
  while ((status = sqlite3_step(statement.get())) == SQLITE_ROW) {
    if (!names) names = column_names(statement.get());
    SqlValues values(names->size());
    for (int column = 0; SqlValue& value : values) {
      value = read_column(statement.get(), column++);
    }
    take(Row(names, std::move(values)));
  }
  check(status);
}

std::int64_t SqliteConnection::format() {
  return query("PRAGMA user_version").front()["user_version"].integer();
}

void SqliteConnection::set_format(std::int64_t format) {
  run_script(fmt::format("PRAGMA user_version = {}", format));
}

void SqliteConnection::run_script(const std::string& sql) {
  check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void SqliteConnection::roll_back() noexcept {
  // This fails, harmlessly, where SQLite has rolled back by itself.
  sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void SqliteConnection::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_DONE) return;
  const bool is_the_systems = status == SQLITE_IOERR || status == SQLITE_CANTOPEN;
  if (status == SQLITE_FULL || (is_the_systems && means_a_full_disk(sqlite3_system_errno(handle_.get())))) {
    throw Error(ErrorCode::disk_full,
                "The disk is full, so the database could not take this. Try again once there is room.");
  }
  throw Error(ErrorCode::internal, "The database failed: {}.", sqlite3_errmsg(handle_.get()));
}

sqlite3_stmt* SqliteConnection::prepare(const std::string& sql) {
  if (const auto found = statements_.find(sql); found != statements_.end()) return found->second.get();
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(handle_.get(), in_sqlite(sql).c_str(), -1, &statement, nullptr));
  statements_.emplace(sql, Statement(statement, sqlite3_finalize));
  return statement;
}

void SqliteConnection::bind(sqlite3_stmt* statement, const SqlValues& parameters) const {
  int position = 0;
  for (const SqlValue& parameter : parameters) {
    ++position;
    if (const auto* integer = std::get_if<std::int64_t>(&parameter.content())) {
      check(sqlite3_bind_int64(statement, position, *integer));
    } else if (const auto* real = std::get_if<double>(&parameter.content())) {
      check(sqlite3_bind_double(statement, position, *real));
    } else if (const auto* text = std::get_if<std::string>(&parameter.content())) {
      check(sqlite3_bind_text64(statement, position, text->data(), text->size(), SQLITE_STATIC, SQLITE_UTF8));
    }
  }
}

}  // namespace aneprof
