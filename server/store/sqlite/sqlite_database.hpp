#pragma once

#include <mutex>
#include <vector>

#include "core/system/descriptor.hpp"
#include "server/store/sql/database.hpp"
#include "server/store/sqlite/sqlite_connection.hpp"

namespace aneprof {

// This database is one daemon's own file. It allows one writer at a time, beside any number of readers.
class SqliteDatabase final : public Database {
 public:
  // Creates the file, or backs it up and migrates it to this version's format. A file that is damaged, newer
  // or not ours is refused, and left as it is.
  explicit SqliteDatabase(std::filesystem::path path);

  void read(const Transaction& transaction) override;
  // Enlarges the page cache, so that the indexes stay in memory until the transaction ends.
  void write_in_bulk(const Transaction& transaction) override;

  bool is_shared() const override { return false; }
  void announce(const std::string& /*topic*/) override {}
  std::shared_ptr<void> listen(Listener /*listener*/) override { return nullptr; }

  void copy_to(const std::filesystem::path& file) override;
  std::int64_t size_bytes() override;

 private:
  void write_rows(const Transaction& transaction, Durability durability) override;
  std::unique_ptr<SqliteConnection> take_reader();

  std::filesystem::path path_;
  Descriptor lock_;
  std::mutex writer_mutex_;
  SqliteConnection writer_;
  std::mutex readers_mutex_;
  std::vector<std::unique_ptr<SqliteConnection>> idle_readers_;
};

}  // namespace aneprof
