#include "server/http/server.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <spdlog/spdlog.h>

#include <charconv>
#include <csignal>

#include "core/documents/error.hpp"
#include "server/http/client_connection.hpp"

namespace aneprof {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::chrono::seconds stop_grace(5);
// Accepting fails again at once for as long as the process is out of descriptors.
constexpr std::chrono::milliseconds accept_pause(100);

tcp::endpoint loopback_endpoint(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  std::string host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  error_code bad_host;
  const asio::ip::address ip = asio::ip::make_address(host == "localhost" ? "127.0.0.1" : host, bad_host);

  std::uint16_t port = 0;
  const char* end = address.data() + address.size();
  const auto read = std::from_chars(colon == std::string::npos ? end : address.data() + colon + 1, end, port);
  if (bad_host || read.ec != std::errc() || read.ptr != end) {
    throw Error(ErrorCode::invalid_request, "--listen takes HOST:PORT, such as 127.0.0.1:7468, and not {:?}.",
                address);
  }
  if (!ip.is_loopback()) {
    throw Error(
        ErrorCode::invalid_request,
        "--listen takes only a loopback address, since the daemon does not check who calls. Reach it from "
        "another machine through an SSH tunnel.");
  }
  return {ip, port};
}

}  // namespace

class Server::Listener {
 public:
  Listener(const std::string& address, int max_connections, Application application)
      : state_{.application = std::move(application), .max_connections = max_connections} {
    try {
      acceptor_ = tcp::acceptor(network_, loopback_endpoint(address));
    } catch (const boost::system::system_error& error) {
      throw Error(ErrorCode::invalid_request, "Cannot listen on {}: {}. Choose another port with --listen.",
                  address, error.code().message());
    }
  }

  std::string url() const {
    const tcp::endpoint endpoint = acceptor_.local_endpoint();
    const std::string host = endpoint.address().to_string();
    return fmt::format("http://{}:{}", endpoint.address().is_v6() ? "[" + host + "]" : host, endpoint.port());
  }

  void run(const std::function<void()>& on_stop) {
    signals_.async_wait([this](error_code, int) { state_.is_stopping = true; });
    accept();
    while (!state_.is_stopping) {
      network_.run_one();
    }

    on_stop();
    acceptor_.close();
    for (const auto& [connection, wind_down] : state_.connections) {
      wind_down();
    }
    network_.run_for(stop_grace);
    state_.quick_work.join();
    for (asio::thread_pool& thread : state_.slow_work) {
      thread.join();
    }
  }

 private:
  void accept() {
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (state_.is_stopping) return;
      if (error) {
        spdlog::warn("Cannot accept a connection: {}", error.message());
        pause_.expires_after(accept_pause);
        pause_.async_wait([this](error_code) { accept(); });
        return;
      }
      // A response's head and body are two writes, and the second must not wait for an acknowledgement.
      if (!socket.set_option(tcp::no_delay(true), error)) serve_client(std::move(socket), state_);
      accept();
    });
  }

  // First, because the connections that `network_` destroys last still refer to it.
  ServerState state_;
  asio::io_context network_;
  asio::signal_set signals_{network_, SIGTERM, SIGINT};
  asio::steady_timer pause_{network_};
  tcp::acceptor acceptor_{network_};
};

Server::Server(const std::string& address, int max_connections, Application application)
    : listener_(std::make_unique<Listener>(address, max_connections, std::move(application))) {}

Server::~Server() = default;

std::string Server::url() const {
  return listener_->url();
}

void Server::run(const std::function<void()>& on_stop) {
  listener_->run(on_stop);
}

}  // namespace aneprof
