#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "core/system/stopwatch.hpp"
#include "server/store/postgres/postgres_connection.hpp"

namespace aneprof {

// Pools one daemon's connections to PostgreSQL. A quiet daemon keeps only one open.
class ConnectionPool {
 public:
  explicit ConnectionPool(PostgresAddress address) : address_(std::move(address)) {}

  // The connection returns to the pool when the last copy of the pointer is destroyed. During an outage, one
  // caller at a time tries to connect, and the others throw after a short wait.
  std::shared_ptr<PostgresConnection> take();

 private:
  struct Idle {
    std::unique_ptr<PostgresConnection> connection;
    Stopwatch unused;
  };

  std::unique_ptr<PostgresConnection> reuse_or_connect(std::unique_lock<std::mutex>& lock);
  void give_back(std::unique_ptr<PostgresConnection> connection);

  PostgresAddress address_;
  std::mutex mutex_;
  std::condition_variable changed_;
  // The most recently used connection is last.
  std::deque<Idle> idle_;
  int taken_ = 0;
  int connecting_ = 0;
  std::optional<Failure> last_refusal_;
};

}  // namespace aneprof
