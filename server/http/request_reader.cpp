#include "server/http/request_reader.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include "core/values/error.hpp"

namespace aneprof {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;

constexpr std::uint32_t max_head_bytes = 64 * 1024;
// This is small, because every idle connection holds a buffer of this size.
constexpr std::size_t head_bytes_a_read = 2048;

Request to_request(const http::request_header<>& head) {
  const std::string target(head.target());
  const std::size_t mark = target.find('?');
  Request request{.method = std::string(head.method_string()),
                  .path = target.substr(0, mark),
                  .query = mark == std::string::npos ? "" : target.substr(mark + 1)};
  for (const auto& field : head) {
    std::string& value = request.headers[boost::algorithm::to_lower_copy(std::string(field.name_string()))];
    value += (value.empty() ? "" : ", ") + std::string(field.value());
  }
  return request;
}

}  // namespace

RequestReader::RequestReader(Transport& transport) : transport_(transport) {
  parser_.header_limit(max_head_bytes);
  parser_.body_limit(boost::none);
}

asio::awaitable<Request> RequestReader::read_head() {
  transport_.received().shrink_to_fit();
  while (!parser_.is_header_done()) {
    co_await parse_some(head_bytes_a_read);
  }
  co_return to_request(parser_.get());
}

asio::awaitable<std::string_view> RequestReader::read_part(std::span<char> room) {
  parser_.get().body() = {.data = room.data(), .size = room.size()};
  co_await parse_some(room.size());
  co_return std::string_view(room.data(), room.size() - parser_.get().body().size);
}

asio::awaitable<void> RequestReader::parse_some(std::size_t bytes_a_read) {
  boost::beast::flat_buffer& received = transport_.received();
  boost::system::error_code error;
  while (true) {
    if (received.size() > 0) {
      received.consume(parser_.put(received.data(), error));
      if (error != http::error::need_more) break;
      // The parser sets no limit on a chunk's own header.
      if (received.size() > max_head_bytes) {
        error = http::error::header_limit;
        break;
      }
    }
    co_await transport_.read_some(bytes_a_read);
  }
  if (error == http::error::header_limit) {
    throw Error(ErrorCode::headers_too_large,
                "The request's line and headers are over the limit of {} bytes.", max_head_bytes);
  }
  if (error && error != http::error::need_buffer)
    throw Error(ErrorCode::bad_request, "This is not a valid HTTP request: {}.", error.message());
}

}  // namespace aneprof
