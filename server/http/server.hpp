#pragma once

#include <functional>
#include <memory>
#include <string>

#include "server/http/message.hpp"

namespace aneprof {

// An HTTP/1.1 server on one network thread.
class Server {
 public:
  // Listens on `address`, HOST:PORT, which must be a loopback one. Port 0 picks a free port.
  Server(const std::string& address, int max_connections, Application application);
  ~Server();

  std::string url() const;

  // Serves until SIGTERM or SIGINT. It then calls `on_stop`, and gives requests a moment to finish.
  void run(const std::function<void()>& on_stop);

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace aneprof
