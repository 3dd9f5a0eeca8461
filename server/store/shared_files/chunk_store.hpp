#pragma once

#include <cstdint>
#include <string>

namespace aneprof {

// Holds the chunks of a fleet's files. Each call is safe to repeat, and throws store_unavailable while the
// server is unreachable.
class ChunkStore {
 public:
  ChunkStore() = default;
  ChunkStore(const ChunkStore&) = delete;
  ChunkStore& operator=(const ChunkStore&) = delete;
  virtual ~ChunkStore() = default;

  // Returns this store's name in the `place` column of the table `files`.
  virtual std::string place() const = 0;
  virtual void put(const std::string& file, std::int64_t number, std::string bytes) const = 0;
  // Returns an empty string if the chunk is missing.
  virtual std::string get(const std::string& file, std::int64_t number) const = 0;
  virtual void remove(const std::string& file, std::int64_t count) const = 0;
};

}  // namespace aneprof
