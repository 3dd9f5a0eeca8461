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

// The transaction conflicted with another daemon's, and may succeed if it is retried.
class Collision : public Error {
 public:
  using Error::Error;
};

// Pipelines its statements: execute() queues one, and the next query waits for the server to run them all.
class PostgresConnection final : public Connection {
 public:
  explicit PostgresConnection(const PostgresAddress& address);

  void scan(const std::string& sql, const std::function<void(Row)>& take) override;
  void run_script(const std::string& sql) override;
  void lock(Lock lock, Sharing sharing) override;
  std::int64_t format() override;
  void set_format(std::int64_t format) override;

  // Turns off the client's and the server's timeouts, for as long as the connection lasts.
  void lift_time_limits();
  void roll_back() noexcept;
  // Returns false after any failure, or if the server has sent data unasked, as it does when it stops.
  bool is_fit_for_reuse() const;

  int socket() const;
  // Returns the payloads of the notifications that have arrived from other connections.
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
