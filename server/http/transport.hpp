#pragma once

#include <boost/asio/awaitable.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace aneprof {

// Reads and writes one client's bytes, with or without TLS. Its calls throw system_error if the client has
// disconnected or is too slow.
class Transport {
 public:
  using Seconds = std::chrono::duration<double>;

  Transport(boost::asio::ip::tcp::socket socket, Seconds timeout)
      : stream_(std::move(socket)), timeout_(timeout), allowance_(timeout) {}

  boost::asio::ip::tcp::socket& socket() { return stream_.socket(); }
  bool uses_tls() const { return tls_.has_value(); }
  // Returns the bytes that have been read and not yet consumed.
  boost::beast::flat_buffer& received() { return received_; }

  // Time spent waiting for the client comes out of an allowance, and each KiB transferred adds a second back.
  // So a transfer may take any time, but a client cannot hold a connection by trickling bytes.
  void restore_allowance() { allowance_ = timeout_; }

  // Returns false, with the bytes kept, if the client speaks plain HTTP instead.
  boost::asio::awaitable<bool> start_tls(boost::asio::ssl::context& context);
  boost::asio::awaitable<void> read_some(std::size_t most_bytes);
  boost::asio::awaitable<void> write(std::string_view bytes);
  boost::asio::awaitable<void> close(const bool& is_in_a_hurry);
  void cancel() { stream_.cancel(); }

 private:
  void start_clock();
  void stop_clock(std::size_t bytes_moved);

  boost::beast::tcp_stream stream_;
  std::optional<boost::asio::ssl::stream<boost::beast::tcp_stream&>> tls_;
  boost::beast::flat_buffer received_;
  Seconds timeout_;
  Seconds allowance_;
  std::chrono::steady_clock::time_point clock_started_;
};

}  // namespace aneprof
