#pragma once

#include <array>
#include <cstdint>

namespace aneprof {

struct TcpEndpoint {
  // An IPv4 address is given in its IPv6 form, ::ffff:a.b.c.d.
  std::array<unsigned char, 16> address{};
  std::uint16_t port = 0;

  bool operator==(const TcpEndpoint&) const = default;
};

// Returns whether a process of this account holds the socket bound to `client` and connected to `server`.
// Returns false whenever that cannot be shown, as for a closed socket or one on another machine.
bool is_own_socket(const TcpEndpoint& client, const TcpEndpoint& server);

}  // namespace aneprof
