#include "server/store/jobs/idempotency.hpp"

#include "core/system/sha256.hpp"
#include "core/values/error.hpp"

namespace aneprof {

std::optional<Idempotency> idempotency_of(const std::optional<std::string>& key, std::string_view as_sent,
                                          std::string_view with_defaults) {
  if (!key) return std::nullopt;
  return Idempotency{.key = *key,
                     .request_digest = digest_of_bytes(as_sent),
                     .digest_with_defaults = digest_of_bytes(with_defaults)};
}

std::optional<std::string> find_repeat(Connection& connection, std::string_view table,
                                       const std::optional<Idempotency>& idempotency) {
  if (!idempotency) return std::nullopt;
  const std::optional<Row> earlier = connection.query_one(
      fmt::format("SELECT id, request_digest FROM {} WHERE idempotency_key = ?", table), {idempotency->key});
  if (!earlier) return std::nullopt;
  if (const Digest stored = (*earlier)["request_digest"].digest();
      stored != idempotency->request_digest && stored != idempotency->digest_with_defaults) {
    throw Error(ErrorCode::idempotency_conflict,
                "This Idempotency-Key made {} from another request. Use a new key for a new request.",
                (*earlier)["id"].text());
  }
  return (*earlier)["id"].text();
}

}  // namespace aneprof
