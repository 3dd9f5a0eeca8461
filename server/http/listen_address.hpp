#pragma once

#include <boost/asio/ip/tcp.hpp>

#include <string>

namespace aneprof {

// Takes HOST:PORT, where the host is an IP address or localhost.
boost::asio::ip::tcp::endpoint parse_listen_address(const std::string& address);

std::string url_of(const boost::asio::ip::tcp::endpoint& endpoint, bool uses_tls);

}  // namespace aneprof
