#include "server/api/call.hpp"

namespace aneprof {

BodyLimit expect_json(Call& /*call*/, Services& services) {
  return {.bytes = services.limits.max_json_bytes, .flag = "--max-json-bytes"};
}

BodyLimit expect_upload(Call& call, Services& services) {
  call.upload = std::make_unique<IncomingBlob>(services.blobs);
  return {.bytes = services.limits.max_model_bytes, .flag = "--max-model-bytes"};
}

}  // namespace aneprof
