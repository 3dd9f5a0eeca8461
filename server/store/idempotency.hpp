#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/store/connection.hpp"

namespace aneprof {

struct Idempotency {
  std::string key;
  Digest request_digest;
};

// Nothing without a key.
std::optional<Idempotency> idempotency_of(const std::optional<std::string>& key, std::string_view request);

// The id of the row of `table` that this key made before. Throws if it made it from another request.
std::optional<std::string> find_repeat(Connection& connection, std::string_view table,
                                       const std::optional<Idempotency>& idempotency);

}  // namespace aneprof
