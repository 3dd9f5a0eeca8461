#include "server/store/lab_copy.hpp"

#include "core/system/uuid.hpp"
#include "core/values/error.hpp"
#include "server/store/postgres/schema.hpp"
#include "server/store/sql/table_copy.hpp"

namespace aneprof {
namespace {

bool is_being_copied_to(Connection& connection) {
  return connection.query_one("SELECT 1 FROM unfinished_copy").has_value();
}

void require_unused(Connection& connection) {
  for (const char* table : {"jobs", "models", "tokens"}) {
    if (!connection.query_one(fmt::format("SELECT 1 FROM {} LIMIT 1", table))) continue;
    throw Error(ErrorCode::conflict,
                "The PostgreSQL database already has {}. Copy into a new, empty one. Nothing was changed.",
                table);
  }
  if (const auto machine =
          connection.query_one("SELECT name FROM machines WHERE is_stopped = 0 AND lease_until > CLOCK()")) {
    throw Error(ErrorCode::conflict,
                "The machine {:?} is using the PostgreSQL database. Stop its daemon first.",
                (*machine)["name"].text());
  }
}

// Returns false if the database already holds a finished copy of the lab with this id.
bool begin_copy(Database& database, const std::string& id) {
  if (is_a_copy_of(database, id)) return false;
  database.write([&](Connection& connection) {
    require_unused(connection);
    connection.execute("DELETE FROM unfinished_copy");
    connection.execute("INSERT INTO unfinished_copy (id) VALUES (?)", {id});
  });
  return true;
}

CopyReport count_contents(PostgresDatabase& database) {
  CopyReport report;
  database.write_at_length([&](Connection& connection) {
    const auto count = [&](std::string_view rows) {
      return connection.query(fmt::format("SELECT COUNT(*) AS count FROM {}", rows))
          .front()["count"]
          .integer();
    };
    report = {.jobs = count("jobs"),
              .models = count("models"),
              .tokens = count("tokens"),
              .points = count("points"),
              .files = count("files WHERE is_whole = 1")};
  });
  return report;
}

}  // namespace

CopyReport copy_lab(Database& from, const BlobStore& from_blobs, PostgresDatabase& to,
                    const SharedBlobs& to_blobs,
                    const std::function<void(std::int64_t, std::int64_t)>& tell_progress) {
  const std::string from_id = from.id();
  if (!begin_copy(to, from_id)) return {.was_copied_before = true};
  const std::vector<StoredBlob> files = from_blobs.list();
  for (std::int64_t done = 0; const StoredBlob& file : files) {
    if (!to_blobs.find(file.blob.digest)) to_blobs.send(file, from_blobs.fetch(file.blob.digest).path);
    tell_progress(++done, std::ssize(files));
  }
  from.read([&](Connection& source) {
    to.write_at_length([&](Connection& target) {
      require_unused(target);
      copy_tables(source, target);
      resume_sequences(target);
      // The copy gets an id of its own, so that neither database's backups replace the other's.
      target.execute("UPDATE identity SET id = ?", {from_id + '+' + new_uuid()});
      target.execute("DELETE FROM unfinished_copy");
    });
  });
  return count_contents(to);
}

bool is_a_copy_of(Database& database, const std::string& id) {
  return database.id().starts_with(id + '+');
}

void require_no_unfinished_copy(Database& database) {
  database.read([](Connection& connection) {
    if (!is_being_copied_to(connection)) return;
    throw Error(
        ErrorCode::conflict,
        "A copy into this database has not finished. Wait for it, or run `aneprofd --copy-to` again.");
  });
}

}  // namespace aneprof
