#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "core/system/descriptor.hpp"
#include "server/store/connection.hpp"

namespace aneprof {

enum class Durability {
  // On disk when the call returns. For whatever a client is told.
  acknowledged,
  // Survives the daemon's death, but a power cut may lose it. This spares a launch the wait for the disk.
  relaxed,
};

// Runs transactions from any thread: one writer at a time, beside any number of readers.
class Database {
 public:
  using Transaction = std::function<void(Connection&)>;

  // Creates the file, or backs it up and migrates it to this version's format. A file that is damaged, newer
  // or not ours is refused, and left as it is.
  explicit Database(std::filesystem::path path);

  void read(const Transaction& transaction);
  void write(const Transaction& transaction, Durability durability = Durability::acknowledged);
  // For thousands of rows, whose indexes then stay in memory until it ends.
  void write_in_bulk(const Transaction& transaction);
  // Changes with each write, before that call returns.
  std::uint64_t revision() const { return revision_; }
  // As of one moment, while reads and writes go on. `file` must not exist.
  void copy_to(const std::filesystem::path& file) const;
  std::int64_t size_bytes() const;
  // Made with the database, and the same in its copies.
  std::string id();

 private:
  std::unique_ptr<Connection> take_reader();

  std::filesystem::path path_;
  Descriptor lock_;
  std::mutex writer_mutex_;
  Connection writer_;
  std::atomic<std::uint64_t> revision_ = 0;
  std::mutex readers_mutex_;
  std::vector<std::unique_ptr<Connection>> idle_readers_;
};

}  // namespace aneprof
