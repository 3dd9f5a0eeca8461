#include "server/api/kept_answers.hpp"

#include <utility>

#include "core/system/sha256.hpp"

namespace aneprof {
namespace {

constexpr std::size_t most_kept_bytes = std::size_t{1} << 20;

// No part can hold a line feed. A token is hashed, so that the time of a lookup says nothing of it.
std::string key_of(const Request& request) {
  std::string key = request.method + '\n' + request.path + '\n' + request.query;
  for (const auto& [name, value] : request.headers) {
    if (name == "x-request-id") continue;
    key.append("\n").append(name).append("\n").append(name == "authorization" ? digest_of_bytes(value).hex()
                                                                              : value);
  }
  return key;
}

}  // namespace

void KeptAnswers::keep(const Request& request, const RequestTrace& trace, const Response& response,
                       std::uint64_t revision) {
  if (database_.is_shared()) return;
  std::string key = key_of(request);
  const std::size_t size = key.size() + response.body.size();
  const std::scoped_lock lock(mutex_);
  forget_if_outdated();
  if (revision != revision_ || size > most_kept_bytes) return;
  if (bytes_ += size; bytes_ > most_kept_bytes) {
    answers_.clear();
    bytes_ = size;
  }
  answers_[std::move(key)] = {.trace = trace, .response = std::make_shared<const Response>(response)};
}

std::shared_ptr<const Response> KeptAnswers::recall(const Request& request, RequestTrace& trace) {
  const std::string key = key_of(request);
  const std::scoped_lock lock(mutex_);
  forget_if_outdated();
  const auto found = answers_.find(key);
  if (found == answers_.end()) return nullptr;
  trace.id = std::exchange(trace, found->second.trace).id;
  return found->second.response;
}

void KeptAnswers::forget_if_outdated() {
  const std::uint64_t current = revision();
  if (std::exchange(revision_, current) == current) return;
  answers_.clear();
  bytes_ = 0;
}

}  // namespace aneprof
