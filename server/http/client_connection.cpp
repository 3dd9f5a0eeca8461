#include "server/http/client_connection.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/scope/scope_exit.hpp>
#include <fcntl.h>
#include <spdlog/spdlog.h>

#include <sstream>
#include <utility>

#include "core/documents/error.hpp"
#include "core/system/descriptor.hpp"

namespace aneprof {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::awaitable;
using asio::ip::tcp;
using Clock = std::chrono::steady_clock;
using Parser = http::request_parser<http::buffer_body>;

constexpr std::uint32_t max_head_bytes = 64 * 1024;
constexpr std::size_t chunk_bytes = std::size_t{64} * 1024;
// For one read or write, so that a transfer may take any time as long as it moves.
constexpr std::chrono::seconds stall_timeout(60);
// For a client that is being turned away.
constexpr std::chrono::seconds parting_timeout(2);
// Proxies drop a stream that has been silent for about a minute.
constexpr std::chrono::seconds heartbeat_interval(15);
constexpr auto with_error_code = asio::as_tuple(asio::use_awaitable);

awaitable<void> perform(const std::function<void()>& work) {
  work();
  co_return;
}

awaitable<void> run_on(asio::thread_pool& pool, std::function<void()> work) {
  co_await asio::co_spawn(pool, perform(work), asio::use_awaitable);
}

// Malformed HTTP deserves an answer. A client that has gone does not.
void check_read(const beast::error_code& error) {
  if (!error || error == http::error::need_buffer) return;
  if (error == http::error::header_limit) {
    throw Error(ErrorCode::headers_too_large,
                "The request's line and headers are over the limit of {} bytes.", max_head_bytes);
  }
  const bool is_syntax = error.category() == make_error_code(http::error::bad_method).category() &&
                         error != http::error::end_of_stream && error != http::error::partial_message;
  if (is_syntax)
    throw Error(ErrorCode::bad_request, "This is not a valid HTTP request: {}.", error.message());
  throw beast::system_error(error);
}

Request to_request(const http::request_header<>& head) {
  const std::string target(head.target());
  const std::size_t mark = target.find('?');
  Request request{.method = std::string(head.method_string()),
                  .path = target.substr(0, mark),
                  .query = mark == std::string::npos ? "" : target.substr(mark + 1)};
  for (const auto& field : head) {
    std::string& value = request.headers[boost::algorithm::to_lower_copy(std::string(field.name_string()))];
    value += (value.empty() ? "" : ", ") + std::string(field.value());
  }
  return request;
}

void require_within(const BodyLimit& limit, std::uint64_t bytes) {
  if (std::cmp_less_equal(bytes, limit.bytes)) return;
  throw Error(ErrorCode::too_large, "The body is over the limit of {} bytes ({}).", limit.bytes, limit.flag);
}

class ClientConnection : public std::enable_shared_from_this<ClientConnection> {
 public:
  ClientConnection(tcp::socket socket, ServerState& server)
      : stream_(std::move(socket)),
        alarm_(stream_.get_executor()),
        server_(server),
        is_one_too_many_(std::ssize(server.connections) >= server.max_connections) {
    if (!is_one_too_many_) server_.connections[this] = [this] { wind_down(); };
  }
  ClientConnection(const ClientConnection&) = delete;
  ClientConnection& operator=(const ClientConnection&) = delete;
  ~ClientConnection() { server_.connections.erase(this); }

  static awaitable<void> serve(std::shared_ptr<ClientConnection> self) {
    while (self->keep_alive_ && !self->server_.is_stopping) {
      co_await self->exchange();
    }
    co_await self->close();
  }

 private:
  awaitable<void> exchange() {
    Parser parser;
    parser.header_limit(max_head_bytes);
    parser.body_limit(boost::none);
    ++exchange_number_;
    keep_alive_ = false;
    wants_body_ = true;
    has_begun_response_ = false;
    Response refusal;
    try {
      co_await read_head(parser);
      co_await answer(parser);
      co_return;
    } catch (const beast::system_error&) {
      throw;
    } catch (const std::exception& exception) {
      if (has_begun_response_) throw;
      refusal = server_.application.refuse(exception);
    }
    keep_alive_ = parser.is_done() && parser.keep_alive() && !is_one_too_many_;
    co_await send(std::move(refusal));
  }

  awaitable<void> read_head(Parser& parser) {
    stream_.expires_after(is_one_too_many_ ? parting_timeout : stall_timeout);
    is_idle_ = true;
    const auto [error, size] = co_await http::async_read_header(stream_, buffer_, parser, with_error_code);
    is_idle_ = false;
    check_read(error);
    wants_body_ = parser.get().method() != http::verb::head;
    if (is_one_too_many_) {
      throw Error(ErrorCode::too_many_connections,
                  "The daemon is at its limit of {} connections (--max-connections). Try again shortly.",
                  server_.max_connections);
    }
  }

  awaitable<void> answer(Parser& parser) {
    Handling handling;
    co_await run_on(server_.quick_work,
                    [&] { handling = server_.application.begin(to_request(parser.get())); });
    co_await read_body(parser, handling);
    keep_alive_ = parser.keep_alive();

    Reply reply;
    const std::function<void()> respond = [&] { reply = handling.respond(); };
    if (handling.is_slow) {
      co_await run_on_own_thread(respond);
    } else {
      co_await run_on(server_.quick_work, respond);
    }
    if (auto* response = std::get_if<Response>(&reply)) {
      co_await send(std::move(*response));
    } else if (const auto* postponed = std::get_if<Postponed>(&reply)) {
      co_await send_when_ready(*postponed);
    } else {
      co_await send_events(std::get<EventStream>(reply));
    }
  }

  awaitable<void> run_on_own_thread(const std::function<void()>& work) {
    const auto thread = server_.slow_work.emplace(server_.slow_work.end(), 1);
    const boost::scope::scope_exit retire([&] { server_.slow_work.erase(thread); });
    co_await run_on(*thread, work);
  }

  awaitable<void> read_body(Parser& parser, const Handling& handling) {
    if (parser.is_done()) co_return;
    require_within(handling.body_limit, parser.content_length().value_or(0));
    if (beast::iequals(parser.get()[http::field::expect], "100-continue")) {
      co_await write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    // Beast reads no more at once than its buffer has room for.
    buffer_.reserve(chunk_bytes);
    std::vector<char> chunk(chunk_bytes);
    for (std::uint64_t total = 0; !parser.is_done();) {
      parser.get().body() = {.data = chunk.data(), .size = chunk.size()};
      stream_.expires_after(stall_timeout);
      const auto [error, size] = co_await http::async_read_some(stream_, buffer_, parser, with_error_code);
      check_read(error);
      const std::string_view bytes(chunk.data(), chunk.size() - parser.get().body().size);
      total += bytes.size();
      require_within(handling.body_limit, total);
      co_await run_on(server_.quick_work, [&] { handling.receive(bytes); });
    }
    buffer_.shrink_to_fit();
  }

  awaitable<void> send_when_ready(const Postponed& postponed) {
    const std::shared_ptr<void> watching = start_watching(postponed.watch);
    const Clock::time_point deadline = Clock::now() + postponed.patience;
    std::optional<Response> response;
    while (true) {
      const bool last_call = server_.is_stopping || Clock::now() >= deadline;
      co_await run_on(server_.quick_work, [&] { response = postponed.answer(last_call); });
      if (response) break;
      co_await sleep_until_woken(deadline);
    }
    co_await send(std::move(*response));
  }

  awaitable<void> send_events(const EventStream& events) {
    const std::shared_ptr<void> watching = start_watching(events.watch);
    keep_alive_ = false;
    Response head;
    head.headers = {{"Content-Type", "text/event-stream"}, {"Cache-Control", "no-store"}};
    co_await send_head(head, std::nullopt);
    while (wants_body_ && !server_.is_stopping) {
      EventBatch batch;
      co_await run_on(server_.quick_work, [&] { batch = events.next(); });
      co_await write(batch.text);
      if (batch.is_last) break;
      const bool was_woken = co_await sleep_until_woken(Clock::now() + heartbeat_interval);
      if (!was_woken) co_await write(":\n\n");
    }
  }

  // Also watches the socket, so that a client that gives up frees its connection at once.
  std::shared_ptr<void> start_watching(const Watch& watch) {
    const std::weak_ptr<ClientConnection> weak = weak_from_this();
    stream_.socket().async_wait(
        tcp::socket::wait_read, [weak, number = exchange_number_](beast::error_code error) {
          const auto self = weak.lock();
          if (!self || self->exchange_number_ != number || error == asio::error::operation_aborted) return;
          self->has_client_left_ = self->stream_.socket().available(error) == 0;
          self->wake();
        });
    return watch([weak, executor = stream_.get_executor()] {
      asio::post(executor, [weak] {
        if (const auto self = weak.lock()) self->wake();
      });
    });
  }

  void wake() {
    is_woken_ = true;
    alarm_.cancel();
  }

  awaitable<bool> sleep_until_woken(Clock::time_point deadline) {
    if (!is_woken_) {
      alarm_.expires_at(deadline);
      co_await alarm_.async_wait(with_error_code);
    }
    if (has_client_left_) throw beast::system_error(asio::error::eof);
    co_return std::exchange(is_woken_, false);
  }

  void wind_down() {
    if (is_idle_) stream_.cancel();
    wake();
  }

  awaitable<void> send(Response response) {
    if (!response.file) {
      const bool may_have_body = response.status != Status::no_content;
      co_await send_head(response, may_have_body ? std::optional(response.body.size()) : std::nullopt);
      if (wants_body_) co_await write(response.body);
      co_return;
    }
    const Descriptor file = Descriptor::open(*response.file, O_RDONLY);
    co_await send_head(response, std::filesystem::file_size(*response.file));
    std::vector<char> chunk(chunk_bytes);
    for (std::string_view bytes; wants_body_;) {
      co_await run_on(server_.quick_work, [&] { bytes = file.read_some(chunk); });
      if (bytes.empty()) break;
      co_await write(bytes);
    }
  }

  awaitable<void> send_head(const Response& response, std::optional<std::uint64_t> content_length) {
    http::response_header<> head;
    head.result(static_cast<unsigned>(response.status));
    for (const auto& [name, value] : response.headers) {
      head.set(name, value);
    }
    if (content_length) head.set(http::field::content_length, std::to_string(*content_length));
    head.set(http::field::connection, keep_alive_ && !server_.is_stopping ? "keep-alive" : "close");
    head.set("X-Content-Type-Options", "nosniff");
    has_begun_response_ = true;
    const std::string text = (std::ostringstream() << head).str();
    co_await write(text);
  }

  awaitable<void> write(std::string_view bytes) {
    while (!bytes.empty()) {
      stream_.expires_after(stall_timeout);
      bytes.remove_prefix(co_await stream_.async_write_some(asio::buffer(bytes), asio::use_awaitable));
    }
  }

  // Closing with unread bytes would reset the connection, and the client could lose the answer.
  awaitable<void> close() {
    stream_.socket().shutdown(tcp::socket::shutdown_send);
    stream_.expires_after(parting_timeout);
    is_idle_ = true;
    std::vector<char> unwanted(chunk_bytes);
    while (!server_.is_stopping) {
      co_await stream_.async_read_some(asio::buffer(unwanted), asio::use_awaitable);
    }
  }

  beast::tcp_stream stream_;
  beast::flat_buffer buffer_;
  asio::steady_timer alarm_;
  ServerState& server_;
  bool is_one_too_many_;
  std::uint64_t exchange_number_ = 0;
  bool is_idle_ = false;
  bool is_woken_ = false;
  bool has_client_left_ = false;
  // Of the current exchange.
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
  const auto executor = socket.get_executor();
  asio::co_spawn(executor,
                 ClientConnection::serve(std::make_shared<ClientConnection>(std::move(socket), server)),
                 log_unless_the_client_left);
}

}  // namespace aneprof
