#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <semaphore>
#include <string>

#include "server/store/sql/connection.hpp"

namespace aneprof {

enum class Durability : std::uint8_t {
  // The write is on disk when the call returns. Use this for anything that a client is told.
  acknowledged,
  // The write survives a daemon's crash, but perhaps not a power cut. A launch need not wait for the disk.
  relaxed,
};

// Runs transactions from any thread. A transaction that conflicts with another daemon's is retried, so it
// must not depend on what an earlier try left in its captured variables.
class Database {
 public:
  using Transaction = std::function<void(Connection&)>;
  // The topic is null when notifications may have been missed.
  using Listener = std::function<void(const std::optional<std::string>& topic)>;

  Database() = default;
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  virtual ~Database() = default;

  // The transaction sees a consistent snapshot.
  virtual void read(const Transaction& transaction) = 0;
  // Only one write() runs at a time among all daemons, but change_rows() may run concurrently.
  void write(const Transaction& transaction, Durability durability = Durability::acknowledged);
  // Runs concurrently with other writes, so the transaction must lock the rows that it relies on. This suits
  // the writes that each machine makes often.
  void change_rows(const Transaction& transaction, Durability durability = Durability::acknowledged) {
    write_rows(transaction, durability);
  }
  // Acts like write(), for a transaction that writes thousands of rows.
  virtual void write_in_bulk(const Transaction& transaction) { write(transaction); }

  // Returns whether other daemons may write to the database.
  virtual bool is_shared() const = 0;
  // Throws if the database is on a server that cannot be reached.
  virtual void ping() {}
  // Notifies the other daemons' listeners. The call returns at once, and the notification may be lost.
  virtual void announce(const std::string& topic) = 0;
  // `listener` is called on another thread, for as long as the handle lives.
  virtual std::shared_ptr<void> listen(Listener listener) = 0;

  // Writes a snapshot to an SQLite file, while reads and writes go on. `file` must not exist.
  virtual void copy_to(const std::filesystem::path& file) = 0;
  virtual std::int64_t size_bytes() = 0;
  // Estimates the size of copy_to()'s file, which leaves out the models that a fleet keeps in its database.
  virtual std::int64_t size_bytes_of_a_copy() { return size_bytes(); }
  // Returns the id that the database got when it was created. Its backups have the same id.
  std::string id();

 private:
  virtual void write_rows(const Transaction& transaction, Durability durability) = 0;

  // Writers that wait behind a long write must not take all of the connections, and leave none for readers.
  static constexpr int most_writers = 3;
  std::counting_semaphore<most_writers> writers_places_{most_writers};
};

}  // namespace aneprof
