#pragma once

#include <memory>
#include <string>

#include "core/json/json_text.hpp"
#include "core/system/spool.hpp"
#include "server/api/requests/access.hpp"
#include "server/api/rules/request_rules.hpp"
#include "server/http/message.hpp"
#include "server/runtime/limits.hpp"
#include "server/store/blobs/blob_store.hpp"
#include "server/store/jobs/idempotency.hpp"

namespace aneprof {

// Holds a request that has been matched to a route.
struct Call {
  Request request;
  Caller caller;
  // This is the percent-decoded path segment that matched the route's braces, such as {id}.
  std::string path_parameter;
  // This is the query string as JSON, validated and with its defaults filled in.
  std::string query_json;
  // The body goes to `upload` or `long_body` if either is set, and otherwise to `body`.
  std::unique_ptr<IncomingBlob> upload;
  std::optional<Spool> long_body;
  std::string body;
  std::int64_t received_bytes = 0;
  // While this handle is held, clean-up spares the models and files that this request has looked up.
  mutable std::shared_ptr<void> lease_hold;

  // Returns the Idempotency-Key header prefixed with the token's name, so that tokens do not share keys.
  std::optional<std::string> idempotency_key() const;
  // The body must be JSON. `with_defaults` is the request with its defaults filled in.
  std::optional<Idempotency> idempotency(const RequestRules& rules, std::string_view with_defaults) const;

  // Overwrites `submitter` with the name of the caller's token, if there is a name.
  void sign(Omittable<std::string>& submitter) const;

  template <class Query>
  Query query() const {
    return from_json_text<Query>(query_json);
  }
};

// Charges a body to the thread's Allowance. A client's JSON can be much denser than a stored document.
void spend_on_parsing(std::int64_t body_bytes);

// These run before the body is read. They may refuse the request, and they choose where the body goes.
BodyLimit expect_json(Call& call, const Limits& limits);
BodyLimit expect_upload(Call& call, const Limits& limits, const BlobStore& blobs);

}  // namespace aneprof
