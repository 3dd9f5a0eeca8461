#pragma once

#include <nlohmann/json.hpp>

#include <atomic>
#include <string>

#include "clients/cli/client/client_options.hpp"

namespace aneprof {

// MCP has two styles. Up to 2025-11-25 a client opens with `initialize`. Since 2026-07-28 each request names
// its version instead.

// Answers a bad request with a JSON-RPC error instead of throwing. Blocks for as long as the tool runs.
nlohmann::json answer_request(const nlohmann::json& request, bool was_initialized,
                              const ClientOptions& options, const std::atomic<bool>& is_abandoned);

nlohmann::json answer_unreadable(const std::string& why);

}  // namespace aneprof
