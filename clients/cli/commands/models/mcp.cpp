#include <chrono>
#include <future>
#include <iostream>
#include <list>
#include <mutex>

#include "clients/cli/commands/commands.hpp"
#include "clients/cli/mcp/protocol.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/schema/strict_json.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

using Json = nlohmann::json;

// Each tool call has its own thread, so a call that waits for a job blocks neither other calls nor its own
// cancellation.
class StdioServer {
 public:
  explicit StdioServer(const ClientOptions& options) : options_(options) {}

  // Calls that are under way when stdin ends are still answered.
  void serve() {
    constexpr int max_depth = 64;
    for (std::string line; std::getline(std::cin, line);) {
      if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
      try {
        take(parse_strictly(line, max_depth));
      } catch (const Error& error) {
        send(answer_unreadable(error.what()));
      }
    }
    calls_.clear();
  }

 private:
  struct RunningCall {
    std::string id;
    std::atomic<bool> is_abandoned = false;
    // This member must be last, because its destructor waits for the thread, which uses the other members.
    std::future<void> thread;
  };

  void take(const Json& message) {
    calls_.remove_if([](const RunningCall& call) {
      return call.thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    const Json method = message.contains("method") ? message["method"] : Json();
    if (method.is_string() && !message.contains("id")) {
      if (method == Json("notifications/cancelled")) abandon(message);
    } else if (method == Json("tools/call")) {
      RunningCall& call = calls_.emplace_back();
      call.id = message["id"].dump();
      call.thread =
          std::async(std::launch::async, [this, &call, message, was_initialized = was_initialized_] {
            const Json answer = answer_request(message, was_initialized, options_, call.is_abandoned);
            if (!call.is_abandoned) send(answer);
          });
    } else {
      was_initialized_ = was_initialized_ || method == Json("initialize");
      send(answer_request(message, was_initialized_, options_, std::atomic<bool>()));
    }
  }

  void abandon(const Json& notification) {
    const Json::json_pointer id("/params/requestId");
    for (RunningCall& call : calls_) {
      if (notification.contains(id) && notification[id].dump() == call.id) call.is_abandoned = true;
    }
  }

  void send(const Json& message) {
    const std::scoped_lock one_line_at_a_time(output_);
    // Invalid bytes are replaced, because a path need not be UTF-8.
    print_result(message.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
  }

  const ClientOptions& options_;
  bool was_initialized_ = false;
  std::mutex output_;
  std::list<RunningCall> calls_;
};

ExitStatus run_mcp(const ClientOptions& options) {
  StdioServer(options).serve();
  return ExitStatus::fine;
}

}  // namespace

void add_mcp_command(CommandGroup& commands) {
  commands.add("mcp", "Serve aneprof's tools to a coding agent, as an MCP server on stdin and stdout",
               run_mcp);
}

}  // namespace aneprof
