#include "server/api/access.hpp"

#include <arpa/inet.h>
#include <boost/algorithm/string/predicate.hpp>
#include <netinet/in.h>

#include "core/documents/error.hpp"

namespace aneprof {
namespace {

// Any port will do, since a tunnel has one of its own.
bool names_loopback(std::string host) {
  if (const std::size_t last = host.find_last_not_of("0123456789");
      last != std::string::npos && host[last] == ':') {
    host.resize(last);
  }
  in_addr address{};
  if (::inet_pton(AF_INET, host.c_str(), &address) == 1) return host.starts_with("127.");
  return host == "[::1]" || boost::algorithm::iequals(host, "localhost");
}

}  // namespace

void require_local_caller(const Request& request) {
  const std::optional<std::string> host = request.header("host");
  if (host && !names_loopback(*host)) {
    throw Error(ErrorCode::forbidden,
                "The Host {:?} is not this machine's. Use localhost, 127.0.0.1 or [::1].", *host);
  }
  const std::optional<std::string> origin = request.header("origin");
  if (origin && !(host && boost::algorithm::iequals(*origin, "http://" + *host))) {
    throw Error(ErrorCode::forbidden,
                "The Origin {:?} is not the daemon's own. Other web pages may not call it.", *origin);
  }
}

}  // namespace aneprof
