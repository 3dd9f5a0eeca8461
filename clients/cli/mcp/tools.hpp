#pragma once

#include <nlohmann/json.hpp>

#include <atomic>
#include <string>

#include "clients/cli/client/client_options.hpp"

namespace aneprof {

// Returns the tools for `tools/list`, each with its schema from schemas/mcp-tools.json.
nlohmann::json describe_tools();

bool is_tool(const std::string& name);

// Returns the result of `tools/call`. A failure is returned as a result too, so that the agent can act on it.
nlohmann::json call_tool(const std::string& name, nlohmann::json arguments, const ClientOptions& options,
                         const std::atomic<bool>& is_abandoned);

}  // namespace aneprof
