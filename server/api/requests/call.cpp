#include "server/api/requests/call.hpp"

#include <cstdlib>

#include "core/system/allowance.hpp"

namespace aneprof {

// The draft standard puts the key in quotes, and most clients do not.
std::optional<std::string> Call::idempotency_key() const {
  std::optional<std::string> key = request.header("idempotency-key");
  if (key && key->size() > 2 && key->starts_with('"') && key->ends_with('"'))
    key = key->substr(1, key->size() - 2);
  // A carriage return is a safe separator, because no header can contain one.
  return key && caller.name ? *caller.name + '\r' + *key : key;
}

std::optional<Idempotency> Call::idempotency(const RequestRules& rules,
                                             std::string_view with_defaults) const {
  const std::optional<std::string> key = idempotency_key();
  return key ? idempotency_of(key, rules.canonical_form(body), with_defaults) : std::nullopt;
}

void Call::sign(Omittable<std::string>& submitter) const {
  if (caller.name) submitter = *caller.name;
}

void spend_on_parsing(std::int64_t body_bytes) {
  constexpr std::int64_t density = 8;
  Allowance::spend(density * body_bytes);
}

BodyLimit expect_json(Call& /*call*/, const Limits& limits) {
  return {.bytes = limits.max_json_bytes, .flag = "--max-json-bytes"};
}

BodyLimit expect_upload(Call& call, const Limits& limits, const BlobStore& blobs) {
  // An upload over the size limit is refused as too large, rather than for lack of disk space.
  const std::int64_t declared =
      std::strtoll(call.request.header("content-length").value_or("0").c_str(), nullptr, 10);
  if (declared <= limits.max_model_bytes) blobs.require_room(declared);
  call.upload = std::make_unique<IncomingBlob>(blobs);
  return {.bytes = limits.max_model_bytes, .flag = "--max-model-bytes"};
}

}  // namespace aneprof
