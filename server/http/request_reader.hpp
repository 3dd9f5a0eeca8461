#pragma once

#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>

#include <span>
#include <string_view>

#include "server/http/message.hpp"
#include "server/http/transport.hpp"

namespace aneprof {

// Reads one request. Malformed HTTP is thrown as an Error, so that the client gets a response.
class RequestReader {
 public:
  explicit RequestReader(Transport& transport);

  boost::asio::awaitable<Request> read_head();
  // Reads the next part of the body into the start of `room`, and returns that part, which may be empty.
  boost::asio::awaitable<std::string_view> read_part(std::span<char> room);

  bool is_done() const { return parser_.is_done(); }
  bool may_be_followed() const { return parser_.is_done() && parser_.keep_alive(); }
  std::uint64_t declared_bytes() const { return parser_.content_length().value_or(0); }

 private:
  boost::asio::awaitable<void> parse_some(std::size_t bytes_a_read);

  Transport& transport_;
  boost::beast::http::request_parser<boost::beast::http::buffer_body> parser_;
};

}  // namespace aneprof
