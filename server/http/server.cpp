#include "server/http/server.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <spdlog/spdlog.h>

#include <csignal>

#include "core/values/error.hpp"
#include "server/http/client_connection.hpp"
#include "server/http/listen_address.hpp"
#include "server/http/tls.hpp"

namespace aneprof {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::chrono::seconds stop_grace(5);
// Retries are delayed, because accept() fails at once for as long as the process is out of descriptors.
constexpr std::chrono::milliseconds accept_pause(100);

}  // namespace

class Server::Listener {
 public:
  Listener(const ServerOptions& options, Application application)
      : state_{.application = std::move(application),
               .max_connections = options.max_connections,
               .client_timeout = std::chrono::duration<double>(options.client_timeout_s)} {
    if (!options.tls_certificate.empty())
      state_.tls = make_tls_context(options.tls_certificate, options.tls_key);
    try {
      acceptor_ = tcp::acceptor(network_, parse_listen_address(options.address));
    } catch (const boost::system::system_error& error) {
      throw Error(ErrorCode::invalid_request, "Cannot listen on {}: {}. Choose another port with --listen.",
                  options.address, error.code().message());
    }
  }

  tcp::endpoint endpoint() const { return acceptor_.local_endpoint(); }
  std::optional<asio::ssl::context>& tls() { return state_.tls; }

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
    state_.pools.join();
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
      // A long response is several writes, and the last must not wait for an acknowledgement.
      if (!socket.set_option(tcp::no_delay(true), error)) serve_client(std::move(socket), state_);
      accept();
    });
  }

  // This is declared first, because connections still refer to it while `network_` destroys them.
  ServerState state_;
  asio::io_context network_;
  asio::signal_set signals_{network_, SIGTERM, SIGINT};
  asio::steady_timer pause_{network_};
  tcp::acceptor acceptor_{network_};
};

bool is_loopback_address(const std::string& address) {
  return parse_listen_address(address).address().is_loopback();
}

Server::Server(const ServerOptions& options, Application application)
    : listener_(std::make_unique<Listener>(options, std::move(application))) {}

Server::~Server() = default;

std::string Server::url() const {
  return url_of(listener_->endpoint(), listener_->tls().has_value());
}

std::string Server::local_url() const {
  tcp::endpoint endpoint = listener_->endpoint();
  if (endpoint.address().is_unspecified())
    endpoint.address(asio::ip::make_address(endpoint.address().is_v6() ? "::1" : "127.0.0.1"));
  return url_of(endpoint, listener_->tls().has_value());
}

std::string Server::public_key() const {
  return listener_->tls() ? public_key_pem(*listener_->tls()) : "";
}

void Server::run(const std::function<void()>& on_stop) {
  listener_->run(on_stop);
}

}  // namespace aneprof
