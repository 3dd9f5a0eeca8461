#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/store/sql/connection.hpp"

namespace aneprof {

struct Idempotency {
  std::string key;
  // The digest covers the request as it was sent, so that a later version's defaults cannot change it.
  Digest request_digest;
  // Version 0.1.0 stored the digest of the request with its defaults.
  std::optional<Digest> digest_with_defaults;
};

// Returns null if there is no key.
std::optional<Idempotency> idempotency_of(const std::optional<std::string>& key, std::string_view as_sent,
                                          std::string_view with_defaults);

// Returns the id of the row of `table` that this key created. Throws if the key came with another request.
std::optional<std::string> find_repeat(Connection& connection, std::string_view table,
                                       const std::optional<Idempotency>& idempotency);

}  // namespace aneprof
