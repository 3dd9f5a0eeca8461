#pragma once

#include "server/store/shared_files/chunk_store.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

class PostgresChunks final : public ChunkStore {
 public:
  explicit PostgresChunks(Database& database) : database_(database) {}

  std::string place() const override { return "postgresql"; }
  void put(const std::string& file, std::int64_t number, std::string bytes) const override;
  std::string get(const std::string& file, std::int64_t number) const override;
  void remove(const std::string& file, std::int64_t count) const override;

 private:
  Database& database_;
};

}  // namespace aneprof
