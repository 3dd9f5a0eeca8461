#pragma once

#include <mutex>
#include <set>
#include <thread>

#include "core/system/descriptor.hpp"
#include "server/store/postgres/postgres_connection.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

// Runs LISTEN and NOTIFY on a connection and a thread of their own. A NOTIFY inside a claim's transaction
// would hold a server-wide lock until that claim was on disk.
class Notifications {
 public:
  Notifications(PostgresAddress address, Database::Listener listener);
  Notifications(const Notifications&) = delete;
  Notifications& operator=(const Notifications&) = delete;
  // Sends the pending announcements first.
  ~Notifications();

  void announce(const std::string& topic);

 private:
  void serve();
  void exchange(PostgresConnection& connection);
  void wait_for(int socket, int timeout_ms);
  void ring();

  PostgresAddress address_;
  Database::Listener listener_;
  Pipe bell_ = Pipe::create();
  std::mutex mutex_;
  std::set<std::string> waiting_;
  bool has_rung_ = false;
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace aneprof
