#include "server/http/client_connection.hpp"

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/http/write.hpp>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cctype>
#include <sstream>
#include <utility>

#include "core/system/socket_owner.hpp"
#include "core/system/stopwatch.hpp"
#include "core/system/uuid.hpp"
#include "core/values/error.hpp"
#include "server/http/request_reader.hpp"

namespace aneprof {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::awaitable;
using asio::ip::tcp;
using Clock = std::chrono::steady_clock;

constexpr std::size_t chunk_bytes = std::size_t{64} * 1024;
// Each chunk costs two thread switches, which adds up over a whole model.
constexpr std::size_t large_chunk_bytes = std::size_t{512} * 1024;
// Receiving this much of a body never waits, so the quick pool does it.
constexpr std::uint64_t small_body_bytes = std::uint64_t{1} << 20;
// A connection over the limit gets this long to send its request, and this many get a refusal at a time.
constexpr std::chrono::seconds turned_away_timeout(2);
constexpr int max_turned_away = 128;
// Proxies drop a stream that has been silent for about a minute.
constexpr std::chrono::seconds heartbeat_interval(15);

// Returns the X-Request-Id that a proxy or a client sent, if it is safe to log.
std::optional<std::string> given_request_id(const Request& request) {
  constexpr std::size_t longest = 64;
  std::string id = request.header("x-request-id").value_or("");
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '.';
  };
  if (id.empty() || id.size() > longest || !std::ranges::all_of(id, is_plain)) return std::nullopt;
  return id;
}

void require_within(const BodyLimit& limit, std::uint64_t bytes) {
  if (std::cmp_less_equal(bytes, limit.bytes)) return;
  throw Error(ErrorCode::too_large, "The body is over the limit of {} bytes ({}).", limit.bytes, limit.flag);
}

enum class Side : std::uint8_t { client, server };

// Returns port 0, which no socket has, if the client has already disconnected.
TcpEndpoint end_of(const tcp::socket& socket, Side side) {
  beast::error_code has_left;
  const tcp::endpoint end =
      side == Side::client ? socket.remote_endpoint(has_left) : socket.local_endpoint(has_left);
  const asio::ip::address address = end.address();
  return {.address = (address.is_v4() ? asio::ip::make_address_v6(asio::ip::v4_mapped, address.to_v4())
                                      : address.to_v6())
                         .to_bytes(),
          .port = end.port()};
}

class ClientConnection : public std::enable_shared_from_this<ClientConnection> {
 public:
  ClientConnection(tcp::socket socket, ServerState& server)
      : server_(server),
        is_one_too_many_(std::ssize(server.connections) >= server.max_connections),
        client_end_(end_of(socket, Side::client)),
        server_end_(end_of(socket, Side::server)),
        alarm_(socket.get_executor()),
        transport_(std::move(socket), is_one_too_many_ ? turned_away_timeout : server.client_timeout) {
    if (is_one_too_many_) {
      ++server_.turned_away;
    } else {
      server_.connections[this] = [this] { wind_down(); };
    }
  }
  ClientConnection(const ClientConnection&) = delete;
  ClientConnection& operator=(const ClientConnection&) = delete;
  ~ClientConnection() {
    server_.connections.erase(this);
    if (is_one_too_many_) --server_.turned_away;
  }

  static awaitable<void> serve(std::shared_ptr<ClientConnection> self) {
    if (self->server_.tls) co_await self->transport_.start_tls(*self->server_.tls);
    while (self->keep_alive_ && !self->server_.is_stopping) {
      co_await self->exchange();
    }
    self->is_idle_ = true;
    co_await self->transport_.close(self->server_.is_stopping);
  }

 private:
  awaitable<void> exchange() {
    RequestReader reader(transport_);
    ++exchange_number_;
    trace_ = {.id = new_uuid()};
    keep_alive_ = false;
    wants_body_ = true;
    has_begun_response_ = false;
    Response refusal;
    try {
      co_await answer(co_await read_head(reader), reader);
      co_return;
    } catch (const beast::system_error&) {
      throw;
    } catch (const std::exception& exception) {
      if (has_begun_response_) throw;
      refusal = server_.application.refuse(exception, trace_);
    }
    keep_alive_ = reader.may_be_followed() && !is_one_too_many_;
    co_await send(refusal);
  }

  awaitable<Request> read_head(RequestReader& reader) {
    transport_.restore_allowance();
    is_idle_ = true;
    Request request = co_await reader.read_head();
    is_idle_ = false;
    answering_ = Stopwatch();
    wants_body_ = request.method != "HEAD";
    trace_.id = given_request_id(request).value_or(trace_.id);
    if (is_one_too_many_) {
      throw Error(ErrorCode::too_many_connections,
                  "The daemon is at its limit of {} connections (--max-connections). Try again shortly.",
                  server_.max_connections);
    }
    if (server_.tls && !transport_.uses_tls())
      throw Error(ErrorCode::bad_request, "This daemon speaks HTTPS. Start its URL with https://.");
    co_return request;
  }

  awaitable<void> answer(Request request, RequestReader& reader) {
    const bool asks_first = beast::iequals(request.header("expect").value_or(""), "100-continue");
    request.is_from_own_account = [this] { return is_from_own_account(); };
    Handling handling;
    co_await server_.pools.run(Pace::quick,
                               [&] { handling = server_.application.begin(std::move(request), trace_); });

    if (!reader.is_done()) co_await read_body(reader, handling, asks_first);
    keep_alive_ = reader.may_be_followed();

    Reply reply;
    co_await server_.pools.run(handling.pace, [&] { reply = handling.respond(); });
    if (const auto* response = std::get_if<Response>(&reply)) {
      co_await send(*response);
    } else if (const auto* postponed = std::get_if<Postponed>(&reply)) {
      co_await send_when_ready(*postponed);
    } else {
      co_await send_events(std::get<EventStream>(reply));
    }
  }

  // Caches only a positive result, because the lookup can fail transiently.
  bool is_from_own_account() {
    is_own_client_ = is_own_client_ || is_own_socket(client_end_, server_end_);
    return is_own_client_;
  }

  awaitable<void> read_body(RequestReader& reader, const Handling& handling, bool asks_first) {
    require_within(handling.body_limit, reader.declared_bytes());
    transport_.restore_allowance();
    if (asks_first) co_await transport_.write("HTTP/1.1 100 Continue\r\n\r\n");
    std::vector<char> chunk(chunk_bytes);
    for (std::uint64_t total = 0; !reader.is_done();) {
      if (total > small_body_bytes) chunk.resize(large_chunk_bytes);
      const std::string_view bytes = co_await reader.read_part(chunk);
      total += bytes.size();
      require_within(handling.body_limit, total);
      co_await server_.pools.run(total > small_body_bytes ? Pace::slow : Pace::quick,
                                 [&] { handling.receive(bytes); });
    }
  }

  awaitable<void> send_when_ready(const Postponed& postponed) {
    const std::shared_ptr<void> watching = postponed.watch ? start_watching(postponed.watch) : nullptr;
    const Clock::time_point deadline = Clock::now() + postponed.timeout;
    std::optional<Response> response;
    while (true) {
      const bool last_call = server_.is_stopping || Clock::now() >= deadline;
      co_await server_.pools.run(Pace::quick, [&] { response = postponed.answer(last_call); });
      if (response) break;
      co_await sleep_until_woken(deadline);
    }
    co_await send(*response);
  }

  awaitable<void> send_events(const EventStream& events) {
    const std::shared_ptr<void> watching = start_watching(events.watch);
    keep_alive_ = false;
    Response head;
    head.headers = {{"Content-Type", "text/event-stream"}, {"Cache-Control", "no-store"}};
    co_await transport_.write(begin_response(head, std::nullopt));
    Clock::time_point heartbeat_due = Clock::now() + heartbeat_interval;
    while (wants_body_ && !server_.is_stopping) {
      EventBatch batch;
      co_await server_.pools.run(Pace::quick, [&] { batch = events.next(); });
      if (batch.text.empty() && Clock::now() >= heartbeat_due) batch.text = ":\n\n";
      if (!batch.text.empty()) heartbeat_due = Clock::now() + heartbeat_interval;
      co_await transport_.write(batch.text);
      if (batch.is_last) break;
      co_await sleep_until_woken(batch.look_again_after ? Clock::now() + *batch.look_again_after
                                                        : heartbeat_due);
    }
  }

  // Also watches the socket, so that a client that gives up frees its connection at once.
  std::shared_ptr<void> start_watching(const Watch& watch) {
    const std::weak_ptr<ClientConnection> weak = weak_from_this();
    transport_.socket().async_wait(
        tcp::socket::wait_read, [weak, number = exchange_number_](beast::error_code error) {
          const auto self = weak.lock();
          if (!self || self->exchange_number_ != number || error == asio::error::operation_aborted) return;
          // A TLS client sends a few bytes before it closes, so any input counts as a disconnect.
          self->has_client_left_ =
              self->transport_.uses_tls() || self->transport_.socket().available(error) == 0;
          self->wake();
        });
    return watch([weak, executor = alarm_.get_executor()] {
      asio::post(executor, [weak] {
        if (const auto self = weak.lock()) self->wake();
      });
    });
  }

  void wake() {
    is_woken_ = true;
    alarm_.cancel();
  }

  awaitable<void> sleep_until_woken(Clock::time_point deadline) {
    if (!is_woken_) {
      alarm_.expires_at(deadline);
      co_await alarm_.async_wait(asio::as_tuple(asio::use_awaitable));
    }
    if (has_client_left_) throw beast::system_error(asio::error::eof);
    is_woken_ = false;
  }

  void wind_down() {
    if (is_idle_) transport_.cancel();
    wake();
  }

  awaitable<void> send(const Response& response) {
    if (!response.file) {
      const bool may_have_body = response.status != Status::no_content;
      std::string start = begin_response(
          response,
          may_have_body ? std::optional(response.body.size() + response.omitted_bytes) : std::nullopt);
      // Appending the first chunk to the head lets most responses go out in one write.
      const std::string_view body = wants_body_ ? std::string_view(response.body) : "";
      start += body.substr(0, chunk_bytes);
      co_await transport_.write(start);
      if (body.size() > chunk_bytes) co_await transport_.write(body.substr(chunk_bytes));
      co_return;
    }
    co_await transport_.write(begin_response(response, response.file->size_bytes()));
    std::vector<char> chunk(large_chunk_bytes);
    for (std::string_view bytes; wants_body_;) {
      co_await server_.pools.run(Pace::quick, [&] { bytes = response.file->read_some(chunk); });
      if (bytes.empty()) break;
      co_await transport_.write(bytes);
    }
  }

  // Returns the response's status line and headers, for the caller to write.
  std::string begin_response(const Response& response, std::optional<std::uint64_t> content_length) {
    http::response_header<> head;
    head.result(static_cast<unsigned>(response.status));
    for (const auto& [name, value] : response.headers) {
      head.set(name, value);
    }
    if (content_length) head.set(http::field::content_length, std::to_string(*content_length));
    head.set(http::field::connection, keep_alive_ && !server_.is_stopping ? "keep-alive" : "close");
    head.set("X-Content-Type-Options", "nosniff");
    head.set("X-Request-Id", trace_.id);
    has_begun_response_ = true;
    server_.application.note_answer(trace_, response, is_idle_ ? 0 : answering_.seconds());
    transport_.restore_allowance();
    return (std::ostringstream() << head).str();
  }

  ServerState& server_;
  bool is_one_too_many_;
  TcpEndpoint client_end_;
  TcpEndpoint server_end_;
  bool is_own_client_ = false;
  asio::steady_timer alarm_;
  Transport transport_;

  std::uint64_t exchange_number_ = 0;
  bool is_idle_ = true;
  bool is_woken_ = false;
  bool has_client_left_ = false;
  // The members below describe the current request and its response.
  RequestTrace trace_;
  Stopwatch answering_;
  bool keep_alive_ = true;
  bool wants_body_ = true;
  bool has_begun_response_ = false;
};

void log_unless_the_client_left(const std::exception_ptr& outcome) {
  try {
    if (outcome) std::rethrow_exception(outcome);
  } catch (const beast::system_error& error) {
    spdlog::debug("A connection ended: {}", error.code().message());
  } catch (const std::exception& exception) {
    spdlog::error("A response was cut short: {:?}", exception.what());
  }
}

}  // namespace

void serve_client(tcp::socket socket, ServerState& server) {
  if (server.turned_away >= max_turned_away && std::ssize(server.connections) >= server.max_connections)
    return;
  const auto executor = socket.get_executor();
  asio::co_spawn(executor,
                 ClientConnection::serve(std::make_shared<ClientConnection>(std::move(socket), server)),
                 log_unless_the_client_left);
}

}  // namespace aneprof
