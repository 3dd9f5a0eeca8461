#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>

#include <chrono>
#include <functional>
#include <map>

#include "server/http/message.hpp"
#include "server/http/work_pools.hpp"

namespace aneprof {

// Holds what a server's connections share. Apart from the pools, only the network thread touches it.
struct ServerState {
  Application application;
  int max_connections = 0;
  std::chrono::duration<double> client_timeout{};
  std::optional<boost::asio::ssl::context> tls;
  WorkPools pools{application.begin_heavy_work};
  bool is_stopping = false;
  // This counts the connections over the limit, which stay open only to be sent a refusal.
  int turned_away = 0;
  // Each open connection has a callback here that makes it notice `is_stopping`.
  std::map<const void*, std::function<void()>> connections;
};

// Serves the socket's requests, one after another, until either side is done.
void serve_client(boost::asio::ip::tcp::socket socket, ServerState& server);

}  // namespace aneprof
