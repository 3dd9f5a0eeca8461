#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>

namespace aneprof {

// What the network side and the API say to each other. No function here is called on the network thread,
// but for a Watch.

enum class Status : std::uint16_t {
  ok = 200,
  created = 201,
  accepted = 202,
  no_content = 204,
  bad_request = 400,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  content_too_large = 413,
  unprocessable_content = 422,
  too_many_requests = 429,
  header_fields_too_large = 431,
  internal_server_error = 500,
  service_unavailable = 503,
  insufficient_storage = 507,
};

struct Request {
  std::string method;
  // Both still percent-encoded.
  std::string path;
  std::string query;
  // By lower-case name. The values of a repeated header are joined with commas.
  std::map<std::string, std::string> headers;

  std::optional<std::string> header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? std::nullopt : std::optional(found->second);
  }
};

struct Response {
  Status status = Status::ok;
  std::map<std::string, std::string> headers;
  std::string body;
  // Sent in place of the body, a piece at a time.
  std::optional<std::filesystem::path> file;
};

// Arranges for `wake` to be called, from any thread, for as long as the returned handle lives.
using Watch = std::function<std::shared_ptr<void>(std::function<void()> wake)>;

// A response that waits for something, without holding a thread.
struct Postponed {
  Watch watch;
  std::chrono::seconds patience{0};
  // Asked at once and after each wake-up. It must answer on the last call.
  std::function<std::optional<Response>(bool last_call)> answer;
};

struct EventBatch {
  std::string text;
  bool is_last = false;
};

// Server-sent events. `next` is asked at once and after each wake-up.
struct EventStream {
  Watch watch;
  std::function<EventBatch()> next;
};

using Reply = std::variant<Response, Postponed, EventStream>;

struct BodyLimit {
  std::int64_t bytes = 0;
  std::string flag;
};

// What to do with one request, decided from its head alone.
struct Handling {
  BodyLimit body_limit;
  // Whether `respond` may hash a model or wait for a worker, and so must not hold up quick requests.
  bool is_slow = false;
  std::function<void(std::string_view)> receive;
  std::function<Reply()> respond;
};

struct Application {
  std::function<Handling(Request)> begin;
  std::function<Response(const std::exception&)> refuse;
};

}  // namespace aneprof
