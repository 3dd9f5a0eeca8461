#include "server/store/shared_files/postgres_chunks.hpp"

namespace aneprof {

void PostgresChunks::put(const std::string& file, std::int64_t number, std::string bytes) const {
  SqlValues values = {file, number};
  values.emplace_back(Bytes{std::move(bytes)});
  // The write is synced, or the server could lose the chunk in a crash and later mark the file as whole.
  database_.change_rows([&](Connection& connection) {
    connection.execute("INSERT INTO chunks (file, number, bytes) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                       values);
  });
}

std::string PostgresChunks::get(const std::string& file, std::int64_t number) const {
  std::optional<Row> row;
  database_.read([&](Connection& connection) {
    row = connection.query_one("SELECT bytes FROM chunks WHERE file = ? AND number = ?", {file, number});
  });
  return row ? (*row)["bytes"].bytes() : "";
}

void PostgresChunks::remove(const std::string& file, std::int64_t count) const {
  // A statement for a whole model could outlast the connection's timeout.
  constexpr std::int64_t chunks_at_once = 64;
  for (std::int64_t first = 0; first < count; first += chunks_at_once) {
    database_.change_rows([&](Connection& connection) {
      connection.execute("DELETE FROM chunks WHERE file = ? AND number >= ? AND number < ?",
                         {file, first, first + chunks_at_once});
    });
  }
}

}  // namespace aneprof
