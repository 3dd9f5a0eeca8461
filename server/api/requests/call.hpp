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

// A request that has found its route.
struct Call {
  Request request;
  Caller caller;
  // What stood in the route's braces, decoded.
  std::string path_parameter;
  // The query string as JSON, checked and with its defaults.
  std::string query_json;
  // The body goes to the first of these three that is set.
  std::unique_ptr<IncomingBlob> upload;
  std::optional<Spool> long_body;
  std::string body;
  std::int64_t received_bytes = 0;
  // While it is held, clean-up spares whatever this request has looked up.
  mutable std::shared_ptr<void> lease_hold;

  // Each token has keys of its own.
  std::optional<std::string> idempotency_key() const;
  // For a JSON body. `with_defaults` is the request as the daemon completed it.
  std::optional<Idempotency> idempotency(const RequestRules& rules, std::string_view with_defaults) const;

  // A token's name takes the place of whatever the request says.
  void sign(Omittable<std::string>& submitter) const;

  template <class Query>
  Query query() const {
    return from_json_text<Query>(query_json);
  }
};

// Takes from the thread's Allowance. A client's JSON can be much denser than a stored document.
void spend_on_parsing(std::int64_t body_bytes);

// A route's first look at a request: it may refuse it before the body is sent, and says where the body goes.
BodyLimit expect_json(Call& call, const Limits& limits);
BodyLimit expect_upload(Call& call, const Limits& limits, const BlobStore& blobs);

}  // namespace aneprof
