#include "server/store/postgres/postgres_database.hpp"

#include "server/store/postgres/notifications.hpp"
#include "server/store/postgres/schema.hpp"
#include "server/store/sql/migrations.hpp"
#include "server/store/sql/outages.hpp"
#include "server/store/sql/table_copy.hpp"
#include "server/store/sqlite/sqlite_database.hpp"

namespace aneprof {
namespace {

constexpr const char* begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
// Each statement sees what was committed before it, and so what the last holder of a lock wrote.
constexpr const char* begin_writing = "BEGIN ISOLATION LEVEL READ COMMITTED";
constexpr int most_tries = 8;

void run_on(PostgresConnection& connection, const std::string& begin,
            const Database::Transaction& transaction) {
  try {
    connection.execute(begin);
    transaction(connection);
    connection.query("COMMIT");
  } catch (...) {
    connection.roll_back();
    throw;
  }
}

void bring_up_to_date(Connection& connection) {
  const std::string encoding =
      connection.query("SELECT CURRENT_SETTING('server_encoding') AS name").front()["name"].text();
  if (encoding != "UTF8" && encoding != "SQL_ASCII") {
    throw Error(ErrorCode::invalid_request,
                "The database's encoding is {}, which cannot hold every name. Create it with ENCODING UTF8.",
                encoding);
  }
  const std::int64_t format = connection.format();
  if (format > current_format()) {
    throw Error(ErrorCode::internal,
                "The database has format {}, and this version reads up to {}. Use a newer aneprofd. It was "
                "left untouched.",
                format, current_format());
  }
  if (format == 0) create_postgres_tables(connection);
  migrate(connection);
}

}  // namespace

PostgresDatabase::PostgresDatabase(const PostgresAddress& address) : address_(address), pool_(address) {
  require_sound_url(address.url);
  write_at_length(bring_up_to_date);
}

void PostgresDatabase::read(const Transaction& transaction) {
  run(begin_reading, transaction);
}

void PostgresDatabase::write_rows(const Transaction& transaction, Durability durability) {
  run(begin_writing, [&](Connection& connection) {
    if (durability == Durability::relaxed) connection.execute("SET LOCAL synchronous_commit = off");
    transaction(connection);
  });
}

void PostgresDatabase::write_at_length(const Transaction& transaction) {
  PostgresConnection connection(address_);
  connection.lift_time_limits();
  run_on(connection, begin_writing, [&](Connection& /*same*/) {
    connection.lock(Lock::writers, Sharing::alone);
    transaction(connection);
  });
}

void PostgresDatabase::run(const std::string& begin, const Transaction& transaction) {
  through_outages([&] {
    for (int tries = 1;; ++tries) {
      try {
        run_on(*pool_.take(), begin, transaction);
        return;
      } catch (const Collision&) {
        if (tries == most_tries) throw;
      }
    }
  });
}

void PostgresDatabase::announce(const std::string& topic) {
  if (const std::shared_ptr<Notifications> notifications = notifications_.lock())
    notifications->announce(topic);
}

std::shared_ptr<void> PostgresDatabase::listen(Listener listener) {
  const auto notifications = std::make_shared<Notifications>(address_, std::move(listener));
  notifications_ = notifications;
  return notifications;
}

void PostgresDatabase::copy_to(const std::filesystem::path& file) {
  PostgresConnection connection(address_);
  connection.lift_time_limits();
  SqliteDatabase copy(file);
  run_on(connection, begin_reading,
         [&](Connection& from) { copy.write_in_bulk([&](Connection& to) { copy_tables(from, to); }); });
}

std::int64_t PostgresDatabase::size_bytes_of_a_copy() {
  std::int64_t of_models = 0;
  read([&](Connection& connection) {
    of_models = connection.query("SELECT pg_total_relation_size('chunks') AS size").front()["size"].integer();
  });
  return size_bytes() - of_models;
}

std::int64_t PostgresDatabase::size_bytes() {
  std::int64_t size = 0;
  read([&](Connection& connection) {
    size = connection.query("SELECT pg_database_size(CURRENT_DATABASE()) AS size").front()["size"].integer();
  });
  return size;
}

}  // namespace aneprof
