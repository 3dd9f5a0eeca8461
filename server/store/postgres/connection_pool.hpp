#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "core/system/stopwatch.hpp"
#include "server/store/postgres/postgres_connection.hpp"

namespace aneprof {

// One daemon's connections to PostgreSQL. A quiet daemon keeps one.
class ConnectionPool {
 public:
  explicit ConnectionPool(PostgresAddress address) : address_(std::move(address)) {}

  // It returns to the pool with the last copy of the pointer. While the server is away, one caller at a time
  // tries to reach it, and the others soon throw.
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
  // The latest to be used is last.
  std::deque<Idle> idle_;
  int taken_ = 0;
  int connecting_ = 0;
  std::optional<Failure> last_refusal_;
};

}  // namespace aneprof
