#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "server/http/message.hpp"
#include "server/store/token_store.hpp"

namespace aneprof {

// Lasting answers, kept so that polling costs a running measurement next to nothing. One is given only to the
// very same request, token included. Any write, such as a deletion or a revoked token, ends them all.
// In a fleet none is kept, since a daemon does not see the others' writes.
class KeptAnswers {
 public:
  KeptAnswers(const Database& database, const TokenStore& tokens) : database_(database), tokens_(tokens) {}

  // The first token takes effect just after its write, and so counts again.
  std::uint64_t revision() const {
    return database_.is_shared() ? 0 : database_.revision() + (tokens_.are_in_use() ? 1 : 0);
  }
  // `revision` is that from before the request was looked at.
  void keep(const Request& request, const RequestTrace& trace, const Response& response,
            std::uint64_t revision);
  // Null if there is none. It fills in the trace as the first request did.
  std::shared_ptr<const Response> recall(const Request& request, RequestTrace& trace);

 private:
  struct Answer {
    RequestTrace trace;
    std::shared_ptr<const Response> response;
  };

  void forget_if_outdated();

  const Database& database_;
  const TokenStore& tokens_;
  std::mutex mutex_;
  std::uint64_t revision_ = 0;
  std::size_t bytes_ = 0;
  std::unordered_map<std::string, Answer> answers_;
};

}  // namespace aneprof
