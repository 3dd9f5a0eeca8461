#pragma once

#include <functional>
#include <memory>
#include <string>

#include "server/http/message.hpp"

namespace aneprof {

struct ServerOptions {
  // The address is HOST:PORT. Port 0 picks a free port.
  std::string address;
  // Both paths are empty for plain HTTP.
  std::string tls_certificate;
  std::string tls_key;
  int max_connections = 0;
  double client_timeout_s = 0;
};

bool is_loopback_address(const std::string& address);

// Serves HTTP/1.1 on one network thread.
class Server {
 public:
  Server(const ServerOptions& options, Application application);
  ~Server();

  std::string url() const;
  // Returns url(), with loopback in place of a wildcard address such as 0.0.0.0.
  std::string local_url() const;
  // Returns the certificate's public key as PEM, or an empty string without TLS.
  std::string public_key() const;

  // Serves until SIGTERM or SIGINT. It then calls `on_stop`, and gives requests a moment to finish.
  void run(const std::function<void()>& on_stop);

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace aneprof
