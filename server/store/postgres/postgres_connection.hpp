#pragma once

#include <map>
#include <memory>

#include "core/values/error.hpp"
#include "server/store/postgres/postgres_address.hpp"
#include "server/store/sql/connection.hpp"

// NOLINTBEGIN(readability-identifier-naming): the names are libpq's.
struct pg_conn;
struct pg_result;
// NOLINTEND(readability-identifier-naming)

namespace aneprof {

// The transaction lost to another daemon's, and may succeed if it is run again.
class Collision : public Error {
 public:
  using Error::Error;
};

// Statements are pipelined: only a query waits for the server, and takes along what was executed before it.
class PostgresConnection final : public Connection {
 public:
  explicit PostgresConnection(const PostgresAddress& address);

  void scan(const std::string& sql, const std::function<void(Row)>& take) override;
  void run_script(const std::string& sql) override;
  void lock(Lock lock, Sharing sharing) override;
  std::int64_t format() override;
  void set_format(std::int64_t format) override;

  // For a transaction that may take any time, on either side. It lasts as long as the connection.
  void lift_time_limits();
  void roll_back() noexcept;
  // False after any failure, and once the server has spoken unasked, as it does when it stops.
  bool is_fit_for_reuse() const;

  int socket() const;
  // The payloads of other connections' notifications that have arrived.
  std::vector<std::string> take_notifications();

 private:
  using Result = std::unique_ptr<pg_result, void (*)(pg_result*)>;

  std::vector<Row> fetch_rows(const std::string& sql, const SqlValues& parameters) override;
  void send(const std::string& sql, const SqlValues& parameters) override;

  void enqueue(const std::string& sql, const SqlValues& parameters);
  // Returns the last statement's result.
  Result synchronise();
  Result next_result();
  void check(int status);
  void check(const pg_result* result);
  [[noreturn]] void give_up(std::string_view reason);

  std::unique_ptr<pg_conn, void (*)(pg_conn*)> handle_;
  std::map<std::string, std::string> statement_names_;
  int unanswered_ = 0;
  bool has_failed_ = false;
  bool has_time_limit_ = true;
};

}  // namespace aneprof
