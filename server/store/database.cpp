#include "server/store/database.hpp"

#include "server/store/exclusive_use.hpp"
#include "server/store/migrations.hpp"

namespace aneprof {
namespace {

void run(Connection& connection, const std::string& begin, const Database::Transaction& transaction) {
  connection.execute(begin);
  try {
    transaction(connection);
    connection.execute("COMMIT");
  } catch (...) {
    connection.roll_back();
    throw;
  }
}

}  // namespace

Database::Database(std::filesystem::path path)
    : path_(std::move(path)),
      lock_(claim_exclusively(path_.native() + ".lock", path_, "--database")),
      writer_(path_) {
  writer_.run_script("PRAGMA journal_mode = WAL");
  write(migrate);
}

void Database::read(const Transaction& transaction) {
  std::unique_ptr<Connection> reader = take_reader();
  run(*reader, "BEGIN", transaction);
  const std::scoped_lock lock(readers_mutex_);
  idle_readers_.push_back(std::move(reader));
}

void Database::write(const Transaction& transaction, Durability durability) {
  const std::scoped_lock lock(writer_mutex_);
  writer_.run_script(durability == Durability::relaxed ? "PRAGMA synchronous = NORMAL"
                                                       : "PRAGMA synchronous = FULL");
  run(writer_, "BEGIN IMMEDIATE", transaction);
}

std::unique_ptr<Connection> Database::take_reader() {
  const std::scoped_lock lock(readers_mutex_);
  if (idle_readers_.empty()) return std::make_unique<Connection>(path_);
  std::unique_ptr<Connection> reader = std::move(idle_readers_.back());
  idle_readers_.pop_back();
  return reader;
}

}  // namespace aneprof
