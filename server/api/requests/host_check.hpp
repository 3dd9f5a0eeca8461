#pragma once

#include <set>
#include <string>
#include <vector>

#include "server/http/message.hpp"

namespace aneprof {

// Listening on loopback does not keep out a web page in a browser on the same machine. Its requests carry
// its own Origin or, after DNS rebinding, its own Host.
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
