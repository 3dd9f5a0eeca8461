#include "server/store/postgres/notifications.hpp"

#include <poll.h>

#include <array>
#include <utility>

namespace aneprof {
namespace {

constexpr int reconnect_pause_ms = 500;

}  // namespace

Notifications::Notifications(PostgresAddress address, Database::Listener listener)
    : address_(std::move(address)), listener_(std::move(listener)), thread_([this] { serve(); }) {}

Notifications::~Notifications() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
    ring();
  }
  thread_.join();
}

void Notifications::announce(const std::string& topic) {
  const std::scoped_lock lock(mutex_);
  waiting_.insert(topic);
  ring();
}

// The pipe never holds more than one byte, so this cannot block.
void Notifications::ring() {
  if (!std::exchange(has_rung_, true)) bell_.writer.write_all("!");
}

void Notifications::serve() {
  while (true) {
    try {
      PostgresConnection connection(address_);
      connection.run_script("SET synchronous_commit = off; LISTEN aneprof");
      listener_(std::nullopt);
      exchange(connection);
      return;
    } catch (const std::exception&) {
      // Polling takes over until the connection is back, and logs what is wrong.
      const std::scoped_lock lock(mutex_);
      waiting_.clear();
      if (is_stopping_) return;
    }
    wait_for(-1, reconnect_pause_ms);
  }
}

void Notifications::exchange(PostgresConnection& connection) {
  while (true) {
    std::unique_lock lock(mutex_);
    const std::set<std::string> topics = std::exchange(waiting_, {});
    const bool is_last = is_stopping_;
    lock.unlock();
    for (const std::string& topic : topics) {
      connection.execute("SELECT pg_notify('aneprof', ?)", {topic});
    }
    if (!topics.empty()) connection.query("SELECT 1");
    if (is_last) return;
    for (const std::string& topic : connection.take_notifications()) {
      listener_(topic);
    }
    wait_for(connection.socket(), -1);
  }
}

void Notifications::wait_for(int socket, int timeout_ms) {
  std::array watched = {pollfd{.fd = bell_.reader.number(), .events = POLLIN},
                        pollfd{.fd = socket, .events = POLLIN}};
  ::poll(watched.data(), watched.size(), timeout_ms);
  const std::scoped_lock lock(mutex_);
  std::array<char, 1> byte{};
  if (std::exchange(has_rung_, false)) bell_.reader.read_some(byte);
}

}  // namespace aneprof
