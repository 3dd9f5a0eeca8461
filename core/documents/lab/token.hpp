#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/values/enum_names.hpp"
#include "core/values/omittable.hpp"
#include "core/values/timestamp.hpp"

namespace aneprof {

// Each allows all that the ones before it do.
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
  // Only in the answer that creates it.
  Omittable<std::string> token;
};

struct TokenList {
  std::vector<AccessToken> tokens;
};

}  // namespace aneprof
