#include "server/api/access.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "core/documents/error.hpp"

namespace aneprof {

Caller identify(const Request& request, const TokenStore& tokens) {
  if (!tokens.are_in_use()) return {.scope = Scope::admin};
  constexpr std::string_view scheme = "Bearer ";
  const std::string credentials = request.header("authorization").value_or("");
  if (!boost::algorithm::istarts_with(credentials, scheme)) {
    throw Error(ErrorCode::unauthorized,
                "This daemon needs a token. Set ANEPROF_TOKEN, or send `Authorization: Bearer TOKEN`. An "
                "admin makes one with `aneprof token create`, which on the daemon's own account needs none "
                "if given --data-dir or no URL.");
  }
  const std::optional<AccessToken> token =
      tokens.find(boost::algorithm::trim_copy(credentials.substr(scheme.size())));
  if (!token)
    throw Error(ErrorCode::unauthorized,
                "The token is not one of this daemon's. Check that it was copied whole.");
  if (token->revoked_at) {
    throw Error(ErrorCode::unauthorized, "The token {:?} was revoked at {}. Ask an admin for a new one.",
                token->name, token->revoked_at->text());
  }
  return {.name = token->name, .scope = token->scope};
}

void require_scope(const Caller& caller, Scope needed) {
  if (caller.scope >= needed) return;
  throw Error(ErrorCode::forbidden, "This needs a token with the scope {}, and {:?} has {}.", name_of(needed),
              caller.name.value_or(""), name_of(caller.scope));
}

}  // namespace aneprof
