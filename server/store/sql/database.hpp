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
  // On disk when the call returns. For whatever a client is told.
  acknowledged,
  // Survives the daemon's death, but a power cut may lose it. This spares a launch the wait for the disk.
  relaxed,
};

// Runs transactions from any thread. One that collides with another daemon's is run again, so it must not
// build on what an earlier run left in its captures.
class Database {
 public:
  using Transaction = std::function<void(Connection&)>;
  // It gets no topic when some may have been missed.
  using Listener = std::function<void(const std::optional<std::string>& topic)>;

  Database() = default;
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  virtual ~Database() = default;

  // It sees the data of one moment.
  virtual void read(const Transaction& transaction) = 0;
  // One at a time among all daemons, but beside change_rows().
  void write(const Transaction& transaction, Durability durability = Durability::acknowledged);
  // Beside any other write, so it must lock the rows that it relies on. For what each machine does often.
  void change_rows(const Transaction& transaction, Durability durability = Durability::acknowledged) {
    write_rows(transaction, durability);
  }
  // For thousands of rows.
  virtual void write_in_bulk(const Transaction& transaction) { write(transaction); }

  // Whether other daemons may write to it.
  virtual bool is_shared() const = 0;
  // Throws if the database is on a server that cannot be reached.
  virtual void ping() {}
  // Tells the other daemons' listeners. It returns at once, and may get lost.
  virtual void announce(const std::string& topic) = 0;
  // `listener` is called on another thread, for as long as the handle lives.
  virtual std::shared_ptr<void> listen(Listener listener) = 0;

  // Makes an SQLite file of one moment's data, while reads and writes go on. `file` must not exist.
  virtual void copy_to(const std::filesystem::path& file) = 0;
  virtual std::int64_t size_bytes() = 0;
  // About what copy_to() would write, which leaves out the models that a fleet keeps in its database.
  virtual std::int64_t size_bytes_of_a_copy() { return size_bytes(); }
  // Made with the database, and the same in its copies.
  std::string id();

 private:
  virtual void write_rows(const Transaction& transaction, Durability durability) = 0;

  // Writers that wait for a long one must not take all of the connections, and leave none for readers.
  static constexpr int most_writers = 3;
  std::counting_semaphore<most_writers> writers_places_{most_writers};
};

}  // namespace aneprof
