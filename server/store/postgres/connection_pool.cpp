#include "server/store/postgres/connection_pool.hpp"

#include <chrono>

namespace aneprof {
namespace {

// With one more connection each for LISTEN, twelve busy daemons fit in PostgreSQL's default limit of 100.
constexpr int most_connections = 7;
constexpr double longest_idle_s = 10;
// This is long enough for another caller to connect, if the server is back.
constexpr std::chrono::milliseconds wait_for_another_try(250);

}  // namespace

std::shared_ptr<PostgresConnection> ConnectionPool::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return taken_ < most_connections; });
  ++taken_;
  std::unique_ptr<PostgresConnection> connection;
  try {
    connection = reuse_or_connect(lock);
  } catch (...) {
    --taken_;
    changed_.notify_all();
    throw;
  }
  lock.unlock();
  return {connection.release(),
          [this](PostgresConnection* used) { give_back(std::unique_ptr<PostgresConnection>(used)); }};
}

std::unique_ptr<PostgresConnection> ConnectionPool::reuse_or_connect(std::unique_lock<std::mutex>& lock) {
  while (!idle_.empty()) {
    std::unique_ptr<PostgresConnection> connection = std::move(idle_.back().connection);
    idle_.pop_back();
    if (connection->is_fit_for_reuse()) return connection;
  }
  if (!changed_.wait_for(lock, wait_for_another_try, [this] { return !last_refusal_ || connecting_ == 0; }))
    throw Error(last_refusal_.value());

  ++connecting_;
  lock.unlock();
  std::unique_ptr<PostgresConnection> connection;
  std::optional<Failure> refusal;
  try {
    connection = std::make_unique<PostgresConnection>(address_);
  } catch (const std::exception& exception) {
    refusal = to_failure(exception);
  }
  lock.lock();
  --connecting_;
  last_refusal_ = refusal;
  changed_.notify_all();
  if (refusal) throw Error(*refusal);
  return connection;
}

void ConnectionPool::give_back(std::unique_ptr<PostgresConnection> connection) {
  const std::scoped_lock lock(mutex_);
  --taken_;
  std::erase_if(idle_, [](const Idle& idle) { return idle.unused.seconds() > longest_idle_s; });
  if (connection->is_fit_for_reuse()) idle_.push_back({.connection = std::move(connection)});
  changed_.notify_all();
}

}  // namespace aneprof
