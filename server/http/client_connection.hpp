#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>

#include <chrono>
#include <functional>
#include <map>

#include "server/http/message.hpp"
#include "server/http/work_pools.hpp"

namespace aneprof {

// What a server's connections share. Apart from the pools, only the network thread touches it.
struct ServerState {
  Application application;
  int max_connections = 0;
  std::chrono::duration<double> client_timeout{};
  std::optional<boost::asio::ssl::context> tls;
  WorkPools pools{application.begin_heavy_work};
  bool is_stopping = false;
  // Those beyond the limit, which are only being told so.
  int turned_away = 0;
  // For each open connection, the call that makes it notice `is_stopping`.
  std::map<const void*, std::function<void()>> connections;
};

// Serves the socket's requests, one after another, until either side is done.
void serve_client(boost::asio::ip::tcp::socket socket, ServerState& server);

}  // namespace aneprof
