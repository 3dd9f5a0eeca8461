#pragma once

#include <set>
#include <string>
#include <vector>

#include "server/http/message.hpp"

namespace aneprof {

// Rejects requests from other web pages, which a browser can send even to a loopback address. Such a request
// carries the page's Origin or, after DNS rebinding, the page's Host.
class HostCheck {
 public:
  // A daemon that is on the network also answers to any IP address, and to its host's name.
  HostCheck(const std::vector<std::string>& allowed_hosts, bool is_on_the_network);

  // Throws `forbidden`.
  void require_own(const Request& request) const;

 private:
  bool is_own_name(const std::string& name) const;

  std::set<std::string> allowed_;
  std::set<std::string> own_names_ = {"localhost", "[::1]"};
  bool is_on_the_network_;
};

}  // namespace aneprof
