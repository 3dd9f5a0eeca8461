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

// What the network side and the API say to each other. No function here is called on the network thread,
// but for a Watch, `refuse` and `note_answer`.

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
  // Both still percent-encoded.
  std::string path;
  std::string query;
  // By lower-case name. The values of a repeated header are joined with commas.
  std::map<std::string, std::string> headers;
  // Whether a process of the daemon's own account holds the other end of the connection.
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
  // Sent in place of the body, a piece at a time.
  std::shared_ptr<const Descriptor> file;
  // The size of a body that was not made, for a HEAD.
  std::size_t omitted_bytes = 0;
};

// Arranges for `wake` to be called, from any thread, for as long as the returned handle lives.
using Watch = std::function<std::shared_ptr<void>(std::function<void()> wake)>;

// A response that waits for something, without holding a thread.
struct Postponed {
  // Empty if there is no wait.

  Watch watch;
  std::chrono::seconds timeout{0};
  // Asked at once and after each wake-up. It must answer on the last call.
  std::function<std::optional<Response>(bool last_call)> answer;
};

struct EventBatch {
  std::string text;
  bool is_last = false;
  // For what happens without a wake-up.
  std::optional<std::chrono::milliseconds> look_again_after;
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

// Each has threads of its own, so that no kind of work waits behind another.
enum class Pace : std::uint8_t {
  // Reads a few rows.
  quick,
  // Writes a few rows, and so may wait for the writer before it.
  write,
  // May wait for a worker, the disk or the bucket.
  slow,
  // Reads many rows.
  query,
  // May take much memory.
  bulk,
};

// What to do with one request, decided from its head alone.
struct Handling {
  BodyLimit body_limit;
  // Of `respond`.
  Pace pace = Pace::quick;
  std::function<void(std::string_view)> receive;
  std::function<Reply()> respond;
};

// What the log says of a request. None of it is text of the client's choice, but for the id.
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
  // Called before work that has proved to be large. The handle lives until that work is done.
  std::function<std::shared_ptr<void>()> begin_heavy_work;
  std::function<Response(const std::exception&, const RequestTrace&)> refuse;
  std::function<void(const RequestTrace&, const Response&, double seconds)> note_answer;
};

}  // namespace aneprof
