#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "server/store/sql/row.hpp"

namespace aneprof {

// Each lasts until its transaction ends. SQLite has one writer at a time, and needs none.
enum class Lock : std::uint8_t {
  // Taken by Database::write.
  writers,
  // Shared by claims, and taken alone to stop them.
  claims,
};
enum class Sharing : std::uint8_t { alone, shared };

// A connection to either database, for one thread at a time. Its SQL is that of dialect.hpp.
class Connection {
 public:
  Connection() = default;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  std::vector<Row> query(const std::string& sql, const SqlValues& parameters = {}) {
    return fetch_rows(sql, parameters);
  }
  std::optional<Row> query_one(const std::string& sql, const SqlValues& parameters = {}) {
    std::vector<Row> rows = query(sql, parameters);
    return rows.empty() ? std::nullopt : std::optional(std::move(rows.front()));
  }
  // It may travel with the next query or the commit, and is then that one's to fail.
  void execute(const std::string& sql, const SqlValues& parameters = {}) { send(sql, parameters); }
  // For more rows than fit in memory.
  virtual void scan(const std::string& sql, const std::function<void(Row)>& take) = 0;
  virtual void run_script(const std::string& sql) = 0;
  virtual void lock(Lock lock, Sharing sharing) = 0;

  // How many migrations the database has had.
  virtual std::int64_t format() = 0;
  virtual void set_format(std::int64_t format) = 0;

 private:
  virtual std::vector<Row> fetch_rows(const std::string& sql, const SqlValues& parameters) = 0;
  virtual void send(const std::string& sql, const SqlValues& parameters) = 0;
};

}  // namespace aneprof
