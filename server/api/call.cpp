#include "server/api/call.hpp"

namespace aneprof {

// The draft standard puts the key in quotes, and most clients do not.
std::optional<std::string> Call::idempotency_key() const {
  std::optional<std::string> key = request.header("idempotency-key");
  if (key && key->size() > 2 && key->starts_with('"') && key->ends_with('"'))
    return key->substr(1, key->size() - 2);
  return key;
}

BodyLimit expect_json(Call& /*call*/, Services& services) {
  return {.bytes = services.limits.max_json_bytes, .flag = "--max-json-bytes"};
}

BodyLimit expect_upload(Call& call, Services& services) {
  call.upload = std::make_unique<IncomingBlob>(services.blobs);
  return {.bytes = services.limits.max_model_bytes, .flag = "--max-model-bytes"};
}

}  // namespace aneprof
