#include "server/api/requests/host_check.hpp"

#include <arpa/inet.h>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <netinet/in.h>
#include <sys/utsname.h>

#include "core/values/error.hpp"

namespace aneprof {
namespace {

// Drops the port, because a client that comes through a tunnel names the tunnel's port.
std::string name_in_host(std::string host) {
  if (const std::size_t last = host.find_last_not_of("0123456789");
      last != std::string::npos && host[last] == ':')
    host.resize(last);
  if (host.ends_with('.')) host.pop_back();
  return boost::algorithm::to_lower_copy(host);
}

bool is_ip_address(const std::string& name) {
  in6_addr address{};
  if (name.starts_with('[') && name.ends_with(']'))
    return ::inet_pton(AF_INET6, name.substr(1, name.size() - 2).c_str(), &address) == 1;
  return ::inet_pton(AF_INET, name.c_str(), &address) == 1;
}

std::string host_in_origin(const std::string& origin) {
  for (const std::string_view scheme : {"http://", "https://"}) {
    if (origin.starts_with(scheme)) return origin.substr(scheme.size());
  }
  return "";
}

}  // namespace

HostCheck::HostCheck(const std::vector<std::string>& allowed_hosts, bool is_on_the_network)
    : is_on_the_network_(is_on_the_network) {
  for (const std::string& host : allowed_hosts) {
    if (host.empty() || host.find_first_of("/* ") != std::string::npos)
      throw Error(ErrorCode::invalid_request,
                  "--allowed-hosts takes whole names, such as bench.example.com, and not {:?}.", host);
    allowed_.insert(name_in_host(host));
  }
  if (utsname system{}; is_on_the_network && ::uname(&system) == 0) {
    const std::string name = name_in_host(system.nodename);
    const std::string first_part = name.substr(0, name.find('.'));
    own_names_.insert({name, first_part, first_part + ".local"});
  }
}

void HostCheck::require_own(const Request& request) const {
  const std::optional<std::string> host = request.header("host");
  if (host && !is_own_name(name_in_host(*host))) {
    throw Error(ErrorCode::forbidden,
                "The Host {:?} is not this machine's. Use localhost, or add the name to the daemon's "
                "--allowed-hosts.",
                *host);
  }
  const std::optional<std::string> origin = request.header("origin");
  if (!origin) return;
  const std::string page_host = host_in_origin(*origin);
  // A proxy may have put the daemon's own address in Host.
  if ((host && boost::algorithm::iequals(page_host, *host)) || allowed_.contains(name_in_host(page_host)))
    return;
  throw Error(ErrorCode::forbidden,
              "The Origin {:?} is not the daemon's own. Other web pages may not call it.", *origin);
}

bool HostCheck::is_own_name(const std::string& name) const {
  if (is_ip_address(name) && (is_on_the_network_ || name.starts_with("127."))) return true;
  return own_names_.contains(name) || allowed_.contains(name);
}

}  // namespace aneprof
