#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "core/system/descriptor.hpp"

namespace aneprof {

// These types are the interface between the network code and the API. Of their callbacks, only a Watch,
// `refuse` and `note_answer` are called on the network thread.

enum class Status : std::uint16_t {
  ok = 200,
  created = 201,
  accepted = 202,
  no_content = 204,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  conflict = 409,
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
  // The path and the query are still percent-encoded.
  std::string path;
  std::string query;
  // The keys are lower-case names. The values of a repeated header are joined with commas.
  std::map<std::string, std::string> headers;
  // Returns whether a process of the daemon's own account holds the other end of the connection.
  std::function<bool()> is_from_own_account;

  std::optional<std::string> header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? std::nullopt : std::optional(found->second);
  }
};

struct Response {
  Status status = Status::ok;
  std::map<std::string, std::string> headers;
  std::string body;
  // If set, this file is sent in chunks in place of `body`.
  std::shared_ptr<const Descriptor> file;
  // For a HEAD request, this is the size of the body that was not generated.
  std::size_t omitted_bytes = 0;
};

// Arranges for `wake` to be called, from any thread, for as long as the returned handle lives.
using Watch = std::function<std::shared_ptr<void>(std::function<void()> wake)>;

// Describes a response that waits for something without holding a thread.
struct Postponed {
  // This is empty if there is nothing to wait for.

  Watch watch;
  std::chrono::seconds timeout{0};
  // This is called at once and after each wake-up. It must return a response when `last_call` is true.
  std::function<std::optional<Response>(bool last_call)> answer;
};

struct EventBatch {
  std::string text;
  bool is_last = false;
  // If set, the stream polls again after this delay, to catch changes that cause no wake-up.
  std::optional<std::chrono::milliseconds> look_again_after;
};

// Describes a stream of server-sent events. `next` is called at once and after each wake-up.
struct EventStream {
  Watch watch;
  std::function<EventBatch()> next;
};

using Reply = std::variant<Response, Postponed, EventStream>;

struct BodyLimit {
  std::int64_t bytes = 0;
  std::string flag;
};

// Each pace has its own thread pool, so that no kind of work waits behind another.
enum class Pace : std::uint8_t {
  // The handler reads a few rows.
  quick,
  // The handler writes a few rows, and so may wait for another writer.
  write,
  // The handler may wait for a worker, the disk or the bucket.
  slow,
  // The handler reads many rows.
  query,
  // The handler may use a lot of memory.
  bulk,
};

// Says how to handle one request. It is decided from the request line and headers alone.
struct Handling {
  BodyLimit body_limit;
  // This selects the pool that runs `respond`.
  Pace pace = Pace::quick;
  std::function<void(std::string_view)> receive;
  std::function<Reply()> respond;
};

// Holds what the log says of a request. Only the id can be text that the client chose.
struct RequestTrace {
  std::string id;
  // These stay empty until they are known.
  std::string_view method;
  std::string_view route;
  std::string caller;
  std::string job;
};

struct Application {
  std::function<Handling(Request, RequestTrace&)> begin;
  // This is called before work that has proved to be large. The handle lives until that work is done.
  std::function<std::shared_ptr<void>()> begin_heavy_work;
  std::function<Response(const std::exception&, const RequestTrace&)> refuse;
  std::function<void(const RequestTrace&, const Response&, double seconds)> note_answer;
};

}  // namespace aneprof
