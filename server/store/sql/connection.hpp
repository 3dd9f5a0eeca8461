#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "server/store/sql/row.hpp"

namespace aneprof {

// A lock is held until its transaction ends. SQLite has one writer at a time, and so needs no locks.
enum class Lock : std::uint8_t {
  // Database::write takes this lock.
  writers,
  // Each claim of a job takes this lock shared, so taking it exclusively blocks all claims.
  claims,
};
enum class Sharing : std::uint8_t { alone, shared };

// Connects to SQLite or PostgreSQL, for one thread at a time. dialect.hpp describes the SQL that it accepts.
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
  // The statement may be sent with the next query or the commit, which then throws the statement's error.
  void execute(const std::string& sql, const SqlValues& parameters = {}) { send(sql, parameters); }
  // Passes the rows to `take` one at a time, for results that do not fit in memory.
  virtual void scan(const std::string& sql, const std::function<void(Row)>& take) = 0;
  virtual void run_script(const std::string& sql) = 0;
  virtual void lock(Lock lock, Sharing sharing) = 0;

  // Returns the version of the database's schema, which each migration raises by one.
  virtual std::int64_t format() = 0;
  virtual void set_format(std::int64_t format) = 0;

 private:
  virtual std::vector<Row> fetch_rows(const std::string& sql, const SqlValues& parameters) = 0;
  virtual void send(const std::string& sql, const SqlValues& parameters) = 0;
};

}  // namespace aneprof
