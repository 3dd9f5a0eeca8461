#include "server/api/requests/access.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <algorithm>
#include <array>

#include "core/values/error.hpp"

namespace aneprof {

namespace {

std::optional<std::string> bearer_token_of(const Request& request) {
  constexpr std::string_view scheme = "Bearer ";
  const std::string credentials = request.header("authorization").value_or("");
  if (!boost::algorithm::istarts_with(credentials, scheme)) return std::nullopt;
  return boost::algorithm::trim_copy(credentials.substr(scheme.size()));
}

// A proxy's own connection says nothing of who is calling through it.
bool came_through_a_proxy(const Request& request) {
  constexpr std::array names = {"forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip"};
  return std::ranges::any_of(names, [&](const char* name) { return request.header(name).has_value(); });
}

// Identifies a caller in a lab where no token was ever created, so only the owner's token can match.
Caller identify_the_owner(const Request& request, const TokenStore& tokens) {
  const bool has_owners_token = tokens.find(bearer_token_of(request).value_or("")).has_value();
  if (has_owners_token) return {.scope = Scope::admin};
  if (came_through_a_proxy(request)) {
    throw Error(ErrorCode::unauthorized,
                "This request came through a proxy, so it needs a token. On the daemon's own account, "
                "`aneprof token create NAME` makes one.");
  }
  if (!tokens.is_one_required() && request.is_from_own_account()) return {.scope = Scope::admin};
  if (tokens.is_one_required()) {
    throw Error(ErrorCode::unauthorized,
                "This daemon was restored from a backup that has no tokens, so none works. On the daemon's "
                "own account, "
                "`aneprof token create NAME` makes one, and `aneprof token confirm owner` lets that account "
                "call without one.");
  }
  throw Error(ErrorCode::unauthorized,
              "Only the account that runs this daemon may call it without a token, and this connection could "
              "not be shown "
              "to be that account's. Ask its owner to run `aneprof token create NAME`. Then set "
              "ANEPROF_TOKEN to that "
              "token, or send `Authorization: Bearer TOKEN`.");
}

}  // namespace

Caller identify(const Request& request, const TokenStore& tokens) {
  if (!tokens.are_in_use()) return identify_the_owner(request, tokens);

  const std::optional<std::string> given = bearer_token_of(request);
  if (!given) {
    throw Error(ErrorCode::unauthorized,
                "This daemon needs a token. Set ANEPROF_TOKEN, or send `Authorization: Bearer TOKEN`. An "
                "admin makes one with `aneprof token create`, which on the daemon's own account needs none "
                "if given --data-dir or no URL.");
  }
  const std::optional<AccessToken> token = tokens.find(*given);
  if (!token)
    throw Error(ErrorCode::unauthorized,
                "The token is not one of this daemon's. Check that it was copied whole.");
  if (token->revoked_at) {
    throw Error(ErrorCode::unauthorized, "The token {:?} was revoked at {}. Ask an admin for a new one.",
                token->name, token->revoked_at->text());
  }
  if (token->unconfirmed) {
    throw Error(ErrorCode::unauthorized,
                "The daemon was restored from a backup, which cannot know whether the token {0:?} was "
                "revoked since. An "
                "admin lets it work again with: aneprof token confirm {0:?}",
                token->name);
  }
  return {.name = token->name, .scope = token->scope};
}

void require_scope(const Caller& caller, Scope needed) {
  if (caller.scope >= needed) return;
  throw Error(ErrorCode::forbidden, "This needs a token with the scope {}, and {:?} has {}.", name_of(needed),
              caller.name.value_or(""), name_of(caller.scope));
}

}  // namespace aneprof
