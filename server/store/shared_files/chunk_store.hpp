#pragma once

#include <cstdint>
#include <string>

namespace aneprof {

// Holds the pieces of a fleet's files. Each call is safe to repeat, and throws store_unavailable while the
// server is away.
class ChunkStore {
 public:
  ChunkStore() = default;
  ChunkStore(const ChunkStore&) = delete;
  ChunkStore& operator=(const ChunkStore&) = delete;
  virtual ~ChunkStore() = default;

  // As the table `files` calls it.
  virtual std::string place() const = 0;
  virtual void put(const std::string& file, std::int64_t number, std::string bytes) const = 0;
  // Empty if it is not there.
  virtual std::string get(const std::string& file, std::int64_t number) const = 0;
  virtual void remove(const std::string& file, std::int64_t count) const = 0;
};

}  // namespace aneprof
