#pragma once

#include <optional>
#include <string>

#include "server/http/message.hpp"
#include "server/store/token_store.hpp"

namespace aneprof {

struct Caller {
  // This is the token's name. Until tokens are in use, the daemon's own account is an admin without a name.
  std::optional<std::string> name;
  Scope scope = Scope::read;
};

// Throws `unauthorized`.
Caller identify(const Request& request, const TokenStore& tokens);

// Throws `forbidden`.
void require_scope(const Caller& caller, Scope needed);

}  // namespace aneprof
