#include "server/http/transport.hpp"

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <algorithm>
#include <vector>

namespace aneprof {
namespace {

namespace asio = boost::asio;
using asio::awaitable;
using asio::use_awaitable;
using Clock = std::chrono::steady_clock;

constexpr double least_bytes_a_second = 1024;
constexpr std::size_t greeting_bytes = 512;
constexpr char tls_handshake_record = 0x16;
// While a connection closes, a client that has sent nothing for this long is assumed to be reading.
constexpr std::chrono::seconds parting_silence(2);
constexpr std::size_t discarded_at_once = std::size_t{64} * 1024;

}  // namespace

awaitable<bool> Transport::start_tls(asio::ssl::context& context) {
  co_await read_some(greeting_bytes);
  if (*static_cast<const char*>(received_.data().data()) != tls_handshake_record) co_return false;
  tls_.emplace(stream_, context);
  start_clock();
  received_.consume(
      co_await tls_->async_handshake(asio::ssl::stream_base::server, received_.cdata(), use_awaitable));
  stop_clock(0);
  co_return true;
}

awaitable<void> Transport::read_some(std::size_t most_bytes) {
  const asio::mutable_buffer room = received_.prepare(most_bytes);
  start_clock();
  std::size_t size = 0;
  if (tls_) {
    size = co_await tls_->async_read_some(room, use_awaitable);
  } else {
    size = co_await stream_.async_read_some(room, use_awaitable);
  }
  stop_clock(size);
  received_.commit(size);
}

awaitable<void> Transport::write(std::string_view bytes) {
  while (!bytes.empty()) {
    start_clock();
    std::size_t size = 0;
    if (tls_) {
      size = co_await tls_->async_write_some(asio::buffer(bytes), use_awaitable);
    } else {
      size = co_await stream_.async_write_some(asio::buffer(bytes), use_awaitable);
    }
    stop_clock(size);
    bytes.remove_prefix(size);
  }
}

// Discards the remaining input first. Closing with unread bytes would reset the connection, and a client that
// is still sending would lose its response.
awaitable<void> Transport::close(const bool& is_in_a_hurry) {
  const Clock::time_point deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(timeout_);
  if (tls_) {
    // This sends our close_notify without waiting for the client's, which may come after a whole upload.
    SSL_set_shutdown(tls_->native_handle(), SSL_RECEIVED_SHUTDOWN);
    stream_.expires_after(parting_silence);
    co_await tls_->async_shutdown(asio::as_tuple(use_awaitable));
  }
  stream_.socket().shutdown(asio::ip::tcp::socket::shutdown_send);
  std::vector<char> unwanted(discarded_at_once);
  while (!is_in_a_hurry && Clock::now() < deadline) {
    stream_.expires_after(parting_silence);
    co_await stream_.async_read_some(asio::buffer(unwanted), use_awaitable);
  }
}

void Transport::start_clock() {
  if (allowance_.count() <= 0) throw boost::system::system_error(boost::beast::error::timeout);
  clock_started_ = Clock::now();
  stream_.expires_after(std::chrono::duration_cast<Clock::duration>(allowance_));
}

void Transport::stop_clock(std::size_t bytes_moved) {
  const Seconds earned(static_cast<double>(bytes_moved) / least_bytes_a_second);
  allowance_ = std::min<Seconds>(timeout_, allowance_ - (Clock::now() - clock_started_) + earned);
}

}  // namespace aneprof
