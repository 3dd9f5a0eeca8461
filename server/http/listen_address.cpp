#include "server/http/listen_address.hpp"

#include <charconv>

#include "core/values/error.hpp"

namespace aneprof {

boost::asio::ip::tcp::endpoint parse_listen_address(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  std::string host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  boost::system::error_code bad_host;
  const auto ip = boost::asio::ip::make_address(host == "localhost" ? "127.0.0.1" : host, bad_host);

  std::uint16_t port = 0;
  const char* end = address.data() + address.size();
  const auto read = std::from_chars(colon == std::string::npos ? end : address.data() + colon + 1, end, port);
  if (bad_host || read.ec != std::errc() || read.ptr != end) {
    throw Error(
        ErrorCode::invalid_request,
        "--listen takes HOST:PORT with an IP address, such as 127.0.0.1:7468 or 0.0.0.0:7468, and not {:?}.",
        address);
  }
  return {ip, port};
}

std::string url_of(const boost::asio::ip::tcp::endpoint& endpoint, bool uses_tls) {
  const std::string host = endpoint.address().to_string();
  return fmt::format("{}://{}:{}", uses_tls ? "https" : "http",
                     endpoint.address().is_v6() ? "[" + host + "]" : host, endpoint.port());
}

}  // namespace aneprof
