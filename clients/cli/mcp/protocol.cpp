#include "clients/cli/mcp/protocol.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "clients/cli/mcp/tools.hpp"
#include "core/values/version.hpp"

namespace aneprof {
namespace {

using Json = nlohmann::json;

constexpr const char* stateless_version = "2026-07-28";
// The newest version is first. The features that this server uses are the same in all of them.
constexpr auto handshake_versions =
    std::to_array<std::string_view>({"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"});

constexpr const char* version_key = "io.modelcontextprotocol/protocolVersion";
constexpr const char* capabilities_key = "io.modelcontextprotocol/clientCapabilities";
constexpr const char* server_key = "io.modelcontextprotocol/serverInfo";

constexpr const char* instructions =
    "aneprof profiles Core ML models. To get a model onto the Neural Engine, call fallback, apply its fix, "
    "convert to a new "
    "path, and call fallback again with `base`. Then call compare to see whether it is faster. Say so when a "
    "figure is "
    "predicted, or is not Core ML's.";

enum class RpcCode : std::int16_t {
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_params = -32602,
  unsupported_version = -32022,
};

struct RpcFault : std::runtime_error {
  RpcFault(RpcCode rpc_code, const std::string& message) : std::runtime_error(message), code(rpc_code) {}
  RpcCode code;
};

Json error_message(const Json& id, RpcCode code, const std::string& message) {
  Json answer = {{"jsonrpc", "2.0"}, {"error", {{"code", static_cast<int>(code)}, {"message", message}}}};
  // JSON-RPC uses null for an id that could not be read, but MCP's schema does not allow a null id.
  if (!id.is_null()) answer["id"] = id;
  return answer;
}

// Returns null if `parent` has no such member, or is not an object.
const Json& member_of(const Json& parent, const char* key) {
  static const Json none;
  return parent.contains(key) ? parent[key] : none;
}

Json server_info() {
  return {{"name", "aneprof"}, {"version", version()}};
}

Json introduction() {
  return {{"capabilities", {{"tools", Json::object()}}}, {"instructions", instructions}};
}

Json initialize(const Json& params) {
  const Json& asked = member_of(params, "protocolVersion");
  const bool is_known =
      asked.is_string() && std::ranges::count(handshake_versions, asked.get<std::string>()) > 0;
  Json result = introduction();
  result["protocolVersion"] = is_known ? asked : Json(handshake_versions.front());
  result["serverInfo"] = server_info();
  return result;
}

Json shared_result(const std::string& method, const Json& params, const ClientOptions& options,
                   const std::atomic<bool>& is_abandoned) {
  if (method == "tools/list") return {{"tools", describe_tools()}};
  if (method != "tools/call")
    throw RpcFault(RpcCode::method_not_found, fmt::format("There is no method {:?}.", method));
  const Json& name = member_of(params, "name");
  if (!name.is_string() || !is_tool(name))
    throw RpcFault(RpcCode::invalid_params,
                   fmt::format("There is no tool {}. tools/list has them.", name.dump()));
  const Json& arguments = member_of(params, "arguments");
  return call_tool(name, arguments.is_null() ? Json::object() : arguments, options, is_abandoned);
}

Json stateless_result(const std::string& method, const Json& params, const ClientOptions& options,
                      const std::atomic<bool>& is_abandoned) {
  const Json& meta = member_of(params, "_meta");
  const Json& asked = member_of(meta, version_key);
  if (asked.is_string() && asked.get<std::string>() != stateless_version)
    throw RpcFault(RpcCode::unsupported_version, "That protocol version is not supported.");
  if (!asked.is_string() || !member_of(meta, capabilities_key).is_object()) {
    throw RpcFault(RpcCode::invalid_params,
                   fmt::format("Send `initialize` first, or {} and {} in `params._meta`.", version_key,
                               capabilities_key));
  }
  const bool is_discovery = method == "server/discover";
  Json result = is_discovery ? introduction() : shared_result(method, params, options, is_abandoned);
  if (is_discovery) result["supportedVersions"] = Json::array({stateless_version});
  // Clients may cache these answers, which change only when the program does.
  constexpr int hour_ms = 3'600'000;
  if (method != "tools/call") result.update({{"ttlMs", hour_ms}, {"cacheScope", "public"}});
  result["resultType"] = "complete";
  result["_meta"][server_key] = server_info();
  return result;
}

}  // namespace

Json answer_request(const Json& request, bool was_initialized, const ClientOptions& options,
                    const std::atomic<bool>& is_abandoned) {
  const Json& id = member_of(request, "id");
  const bool has_id = id.is_string() || id.is_number();
  if (!has_id || member_of(request, "jsonrpc") != Json("2.0") || !member_of(request, "method").is_string()) {
    return error_message(has_id ? id : Json(), RpcCode::invalid_request,
                         "Each line takes one JSON-RPC 2.0 request, with an `id` and a `method`.");
  }
  const std::string method = request["method"];
  const Json& params = member_of(request, "params");
  const Json& asked_version = member_of(member_of(params, "_meta"), version_key);
  const auto answer = [&](const Json& result) {
    return Json{{"jsonrpc", "2.0"}, {"id", id}, {"result", result}};
  };
  try {
    if (method == "initialize") return answer(initialize(params));
    if (method == "ping" && asked_version.is_null()) return answer(Json::object());
    return answer(was_initialized && asked_version.is_null()
                      ? shared_result(method, params, options, is_abandoned)
                      : stateless_result(method, params, options, is_abandoned));
  } catch (const RpcFault& fault) {
    Json message = error_message(id, fault.code, fault.what());
    if (fault.code == RpcCode::unsupported_version)
      message["error"]["data"] = {{"supported", Json::array({stateless_version})},
                                  {"requested", asked_version}};
    return message;
  }
}

Json answer_unreadable(const std::string& why) {
  return error_message(Json(), RpcCode::parse_error, why);
}

}  // namespace aneprof
