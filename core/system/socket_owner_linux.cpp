#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

#include "core/system/descriptor.hpp"
#include "core/system/socket_owner.hpp"

namespace aneprof {

// The kernel looks up a pair of IPv4-mapped addresses among its IPv4 sockets, so one request serves both
// kinds.
bool is_own_socket(const TcpEndpoint& client, const TcpEndpoint& server) {
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{};
  request.header = {
      .nlmsg_len = sizeof(request), .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST};
  request.body = {.sdiag_family = AF_INET6, .sdiag_protocol = IPPROTO_TCP, .idiag_states = ~0U};
  inet_diag_sockid& id = request.body.id;
  id.idiag_sport = htons(client.port);
  id.idiag_dport = htons(server.port);
  std::memcpy(id.idiag_src, client.address.data(), client.address.size());
  std::memcpy(id.idiag_dst, server.address.data(), server.address.size());
  id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;

  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } answer{};
  const Descriptor kernel(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  if (!kernel.is_open() || ::send(kernel.number(), &request, sizeof(request), 0) < 0 ||
      ::recv(kernel.number(), &answer, sizeof(answer), MSG_DONTWAIT) != sizeof(answer) ||
      answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
    return false;
  // Without such a connection, the kernel answers with a socket that listens on that port. A socket that has
  // been closed has no inode, and is reported as root's.
  return answer.body.id.idiag_dport == id.idiag_dport && answer.body.idiag_inode != 0 &&
         answer.body.idiag_uid == ::geteuid();
}

}  // namespace aneprof
