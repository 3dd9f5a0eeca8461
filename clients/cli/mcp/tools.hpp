#pragma once

#include <nlohmann/json.hpp>

#include <atomic>
#include <string>

#include "clients/cli/client/client_options.hpp"

namespace aneprof {

// Each with its schema from schemas/mcp-tools.json, as `tools/list` gives them.
nlohmann::json describe_tools();

bool is_tool(const std::string& name);

// The result of `tools/call`. Whatever goes wrong is a result too, which the agent can read and act on.
nlohmann::json call_tool(const std::string& name, nlohmann::json arguments, const ClientOptions& options,
                         const std::atomic<bool>& is_abandoned);

}  // namespace aneprof
