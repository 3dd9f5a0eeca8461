#include <libproc.h>
#include <netinet/in.h>
#include <sys/proc_info.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <vector>

#include "core/system/socket_owner.hpp"

namespace aneprof {
namespace {

// libproc's lists give their size in bytes when they get no buffer, and may grow before the second call.
template <class Element, class Fill>
std::vector<Element> libproc_list(Fill fill) {
  constexpr std::size_t spare_elements = 64;
  std::vector<Element> list((std::max(fill(nullptr, 0), 0) / sizeof(Element)) + spare_elements);
  list.resize(std::max(fill(list.data(), static_cast<int>(list.size() * sizeof(Element))), 0) /
              sizeof(Element));
  return list;
}

// The kernel keeps an IPv4 address in the last four bytes, and the port in network order.
TcpEndpoint endpoint_of(const in_sockinfo& socket, const in6_addr& address, int port) {
  TcpEndpoint endpoint{.port = ntohs(static_cast<std::uint16_t>(port))};
  std::memcpy(endpoint.address.data(), &address, endpoint.address.size());
  if ((socket.insi_vflag & INI_IPV4) != 0) {
    std::fill_n(endpoint.address.begin(), 10, 0);
    endpoint.address[10] = endpoint.address[11] = 0xff;
  }
  return endpoint;
}

bool holds_socket(pid_t process, const TcpEndpoint& client, const TcpEndpoint& server) {
  const auto descriptors = libproc_list<proc_fdinfo>(
      [&](void* buffer, int bytes) { return ::proc_pidinfo(process, PROC_PIDLISTFDS, 0, buffer, bytes); });
  return std::ranges::any_of(descriptors, [&](const proc_fdinfo& descriptor) {
    socket_fdinfo info{};
    if (descriptor.proc_fdtype != PROX_FDTYPE_SOCKET ||
        ::proc_pidfdinfo(process, descriptor.proc_fd, PROC_PIDFDSOCKETINFO, &info, sizeof(info)) !=
            sizeof(info) ||
        info.psi.soi_kind != SOCKINFO_TCP)
      return false;
    const in_sockinfo& socket = info.psi.soi_proto.pri_tcp.tcpsi_ini;
    return endpoint_of(socket, socket.insi_laddr.ina_6, socket.insi_lport) == client &&
           endpoint_of(socket, socket.insi_faddr.ina_6, socket.insi_fport) == server;
  });
}

}  // namespace

// An account may look at the descriptors of its own processes, and needs no privilege for that.
bool is_own_socket(const TcpEndpoint& client, const TcpEndpoint& server) {
  auto processes = libproc_list<pid_t>(
      [](void* buffer, int bytes) { return ::proc_listpids(PROC_UID_ONLY, ::geteuid(), buffer, bytes); });
  // A client is most often among the newest processes.
  std::ranges::sort(processes, std::greater());
  return std::ranges::any_of(processes, [&](pid_t process) { return holds_socket(process, client, server); });
}

}  // namespace aneprof
