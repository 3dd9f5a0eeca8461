#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/values/enum_names.hpp"
#include "core/values/omittable.hpp"
#include "core/values/timestamp.hpp"

namespace aneprof {

// Each scope allows everything that the scopes before it allow.
BOOST_DEFINE_ENUM_CLASS(Scope, read, submit, admin)

struct TokenRequest {
  std::string name;
  Scope scope = Scope::submit;
};

struct AccessToken {
  std::string id;
  std::string name;
  Scope scope = Scope::read;
  Timestamp created_at;
  std::optional<Timestamp> revoked_at;
  Omittable<bool> unconfirmed;
  // The secret is set only in the response that creates the token.
  Omittable<std::string> token;
};

// The name is null until tokens are in use.
struct SignedIn {
  std::optional<std::string> name;
  Scope scope = Scope::read;
};

struct TokenList {
  std::vector<AccessToken> tokens;
};

}  // namespace aneprof
