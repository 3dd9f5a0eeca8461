#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/thread_pool.hpp>

#include <chrono>
#include <functional>
#include <list>
#include <map>

#include "server/http/message.hpp"

namespace aneprof {

// What a server's connections share. Apart from the pools, only the network thread touches it.
struct ServerState {
  Application application;
  int max_connections = 0;
  std::chrono::duration<double> client_timeout{};
  std::optional<boost::asio::ssl::context> tls;
  boost::asio::thread_pool quick_work{4};
  // A thread for each slow request, so that none waits for another's hash or worker.
  std::list<boost::asio::thread_pool> slow_work;
  bool is_stopping = false;
  // Those beyond the limit, which are only being told so.
  int turned_away = 0;
  // For each open connection, the call that makes it notice `is_stopping`.
  std::map<const void*, std::function<void()>> connections;
};

// Serves the socket's requests, one after another, until either side is done.
void serve_client(boost::asio::ip::tcp::socket socket, ServerState& server);

}  // namespace aneprof
